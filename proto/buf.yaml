# Replicas of two versions run side by side during an upgrade, and Kafka keeps their messages.
# In this folder:  buf lint && buf breaking --against released.binpb
# At a release:    buf build --exclude-source-info -o released.binpb
version: v2
lint:
  use: [STANDARD]
breaking:
  use: [FILE]
