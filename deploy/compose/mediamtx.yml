# Three simulated cameras. One ffmpeg plays them all, so that they show the same moment.
rtspAddress: :8554
rtspTransports: [tcp]
rtmp: false
hls: false
webrtc: false
srt: false
paths:
  lobby:
    runOnInit: >-
      ffmpeg -nostdin -v error
      -re -stream_loop -1 -i lobby.mp4
      -re -stream_loop -1 -i reception.mp4
      -re -stream_loop -1 -i lounge.mp4
      -map 0 -c copy -f rtsp -rtsp_transport tcp rtsp://127.0.0.1:$RTSP_PORT/lobby
      -map 1 -c copy -f rtsp -rtsp_transport tcp rtsp://127.0.0.1:$RTSP_PORT/reception
      -map 2 -c copy -f rtsp -rtsp_transport tcp rtsp://127.0.0.1:$RTSP_PORT/lounge
    runOnInitRestart: true
  reception: {}
  lounge: {}
