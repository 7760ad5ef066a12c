# docker build --target service  -t floorwatch/service:0.1.0 .
# docker build --target detector -t floorwatch/detector:0.1.0 .
# docker build --target teacher  -t floorwatch/teacher:0.1.0 .
ARG PYTHON_IMAGE=python:3.11-slim-bookworm

FROM ${PYTHON_IMAGE} AS wheel
WORKDIR /source
COPY . .
RUN pip wheel --no-deps --wheel-dir /wheel .

# Libraries have layers of their own, so that a change to the code does not install them again.
FROM ${PYTHON_IMAGE} AS service-libraries
ENV PIP_NO_CACHE_DIR=1 PIP_ROOT_USER_ACTION=ignore
WORKDIR /source
COPY pyproject.toml ./
COPY deploy/images/libraries.py deploy/images/
RUN python deploy/images/libraries.py service >requirements.txt && pip install -r requirements.txt
RUN useradd --uid 10001 --user-group --no-create-home floorwatch \
    && install -d -o 10001 -g 10001 /data /setup /repository
ENV FLOORWATCH_HOST=0.0.0.0 FLOORWATCH_DATA_DIR=/data FLOORWATCH_LOG_FORMAT=json HOME=/tmp
ENTRYPOINT ["floorwatch"]

FROM service-libraries AS detector-libraries
RUN python deploy/images/libraries.py detector >requirements.txt && pip install -r requirements.txt
ENV FLOORWATCH_MODELS_DIR=/models

FROM detector-libraries AS teacher-libraries
# PyPI's torch brings 3 GB of CUDA. Name PyTorch's index of CPU builds here to leave that out.
ARG PIP_EXTRA_INDEX_URL
RUN python deploy/images/libraries.py teacher >requirements.txt && pip install -r requirements.txt

FROM detector-libraries AS models
RUN --mount=from=wheel,source=/wheel,target=/wheel pip install --no-deps /wheel/*.whl
ARG HF_ENDPOINT
RUN floorwatch models fetch

FROM teacher-libraries AS teacher
COPY --from=models /models /models
RUN --mount=from=wheel,source=/wheel,target=/wheel pip install --no-deps /wheel/*.whl
USER 10001:10001

FROM detector-libraries AS detector
COPY --from=models /models /models
RUN --mount=from=wheel,source=/wheel,target=/wheel pip install --no-deps /wheel/*.whl
USER 10001:10001

FROM service-libraries AS service
RUN --mount=from=wheel,source=/wheel,target=/wheel pip install --no-deps /wheel/*.whl
USER 10001:10001
