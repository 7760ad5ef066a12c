"""The forms in which recorders and phones export video, as ffmpeg's options and a file name."""

import struct

from tests.ingest.clips import ffmpeg

X264 = "-c:v libx264 -preset ultrafast -crf 18"
X265 = "-c:v libx265 -preset ultrafast -crf 18 -x265-params log-level=none:pools=none"
VP9 = "-c:v libvpx-vp9 -deadline realtime -cpu-used 8 -crf 20 -b:v 0"
SOUND_FIRST = "-f lavfi -i anullsrc=r=48000 -map 1:a -map 0:v -shortest"
TAG_709 = "-colorspace bt709 -color_primaries bt709 -color_trc bt709"
_709 = "zscale=min=470bg:pin=bt709:tin=bt709:rin=limited"
# Each picture's odd rows are from the next one.
_WOVEN = (
    "split[now][next];[next]trim=start_frame=1,setpts=PTS-STARTPTS[later];"
    "[now][later]blend=all_expr='if(mod(Y,2),B,A)',setfield=tff"
)


def _hdr(transfer, codec=X265):
    tags = f"-colorspace bt2020nc -color_primaries bt2020 -color_trc {transfer}"
    wide = f"{_709}:m=2020_ncl:p=2020:t={transfer}:npl=203,format=yuv420p10le"
    return f"-vf {wide} {codec} {tags}"


EXPORTS = {
    "h264.mkv": f"{X264} -bf 3",
    "h264.avi": f"{X264} -bf 2",
    "h264.mov": X264,
    "h264.ts": X264,
    "h264.m2ts": X264,
    "h264.dav": f"{X264} -f vob",
    "h264.flv": f"{X264} -bf 2",
    "h264.asf": X264,
    "raw.h264": f"{X264} -bf 2",
    "fragmented.mp4": f"{X264} -g 10 -movflags frag_keyframe+empty_moov",
    "intra-refresh.mp4": f"{X264} -g 10 -intra-refresh 1",
    "h265.mp4": f"{X265} -tag:v hvc1",
    "h265.dav": f"{X265} -f vob",
    "raw.h265": f"{X265} -f hevc",
    "h265-10-bit.mp4": f"{X265} -pix_fmt yuv420p10le",
    "hdr-hlg.mov": _hdr("arib-std-b67"),
    "hdr-pq.mp4": _hdr("smpte2084"),
    "hdr-prores.mov": _hdr("arib-std-b67", "-c:v prores"),
    "mjpeg.avi": "-c:v mjpeg -q:v 3",
    "mjpeg-422.mov": "-c:v mjpeg -q:v 3 -pix_fmt yuvj422p",
    "mpeg4.avi": "-c:v mpeg4 -q:v 3 -bf 2 -vtag XVID",
    "mpeg4.3gp": "-c:v mpeg4 -q:v 3",
    "mpeg2.mpg": "-c:v mpeg2video -q:v 3 -bf 2",
    "wmv2.wmv": "-c:v wmv2 -q:v 3",
    "sorenson.flv": "-c:v flv -q:v 3",
    "prores.mov": "-c:v prores",
    "raw.avi": "-c:v rawvideo -pix_fmt bgr24",
    "vp8.webm": "-c:v libvpx -deadline realtime -b:v 2M",
    "vp9.webm": VP9,
    "av1.mkv": "-c:v libaom-av1 -usage realtime -cpu-used 8 -crf 20",
    "av1.mp4": "-c:v libaom-av1 -usage realtime -cpu-used 8 -crf 20",
    "full-range.mp4": f"-vf scale=out_range=full {X264} -color_range pc",
    "full-range.webm": f"-vf scale=out_range=full {VP9} -color_range pc",
    "bt709.mp4": f"-vf {_709}:m=709:p=709:t=709 {X264} {TAG_709}",
    "mislabelled.mp4": f"{X264} -bsf:v h264_metadata=matrix_coefficients=3",
    "422.mp4": f"{X264} -pix_fmt yuv422p",
    "444.mkv": f"{X264} -pix_fmt yuv444p",
    "grey.mkv": f"{X265} -pix_fmt gray",
    "interlaced.ts": f"-vf {_WOVEN} {X264} -flags +ildct+ilme",
    "interlaced.mpg": f"-vf {_WOVEN} -c:v mpeg2video -q:v 3 -flags +ildct+ilme",
    "interlaced.mov": f"-vf {_WOVEN} -c:v prores -flags +ildct",
    "wide-pixels.mp4": f"-vf scale=iw/2:ih,setsar=2 {X264}",
    "wide-pixels.mkv": f"-vf scale=iw/2:ih,setsar=2 {VP9}",
    "wide-pixels.avi": "-vf scale=iw/2:ih,setsar=2 -c:v mjpeg -q:v 3",
    "narrow-pixels.ts": f"-vf scale=iw:ih/2,setsar=1/2 {X264}",
    "odd-size.webm": f"-vf scale=iw-1:ih-1,setsar=1 {VP9}",
    "odd-size.mkv": "-vf scale=iw-1:ih-1,setsar=1 -c:v ffv1",
    "portrait.mp4": f"-vf transpose=1 {X264}",
    "portrait-h265.mov": f"-vf transpose=1 {X265}",
    "portrait-prores.mov": "-vf transpose=1 -c:v prores",
    "upside-down.mp4": f"-vf hflip,vflip {X264}",
    "mirrored.mp4": f"-vf hflip {X264}",
    "mirrored-portrait.mp4": f"-vf transpose=0 {X264}",
    "sound-first.mp4": f"{SOUND_FIRST} {X264}",
    "sound-first.ts": f"{SOUND_FIRST} {X264}",
    "cover-art.mp4": "-f lavfi -i color=red:64x64:d=0.04 -map 1 -map 0 -c:v:0 mjpeg "
    "-disposition:v:0 attached_pic -c:v:1 libx264 -preset ultrafast -crf 18",
    "cover-art-as-a-track.mkv": "-f lavfi -i color=red:64x64:d=0.04 -map 1 -map 0 -c:v:0 mjpeg "
    "-c:v:1 libx264 -preset ultrafast -crf 18",
}

# The display matrix that puts each right, as a phone writes it: a, b, c, d.
_MATRICES = {
    "portrait": (0, -1, 1, 0),
    "upside-down": (-1, 0, 0, -1),
    "mirrored.": (-1, 0, 0, 1),
    "mirrored-portrait": (0, 1, 1, 0),
}


def export(clean, path):
    """The clean file in the form that `path` is named after."""
    ffmpeg(f"-i {clean} {EXPORTS[path.name]} -threads 1", path)
    for name, matrix in _MATRICES.items():
        if path.name.startswith(name):
            _flag(path, *matrix)
    return path


def _flag(path, a, b, c, d):
    data = bytearray(path.read_bytes())
    at = data.rindex(b"tkhd") + 44
    data[at : at + 20] = struct.pack(">5i", a << 16, b << 16, 0, c << 16, d << 16)
    path.write_bytes(data)
