// A client of the live routes as docs/clips.md describes them, which reads the numbered pictures.
const video = document.body.appendChild(document.createElement("video"));
video.muted = video.autoplay = true;
const canvas = new OffscreenCanvas(160, 96).getContext("2d", { willReadFrequently: true });
const overlays = [];
let captureTime = () => null;

window.shown = []; // Each picture's number, whether it is masked, and when it was captured.
window.personAt = (time_s) => overlays.findLast((each) => each.time_s <= time_s + 0.02)?.people[0].id;

video.requestVideoFrameCallback(function read(_, metadata) {
  canvas.drawImage(video, 0, 0, 160, 96);
  const red = (x, y) => canvas.getImageData(x, y, 1, 1).data[0];
  let number = 0;
  for (let bit = 0; bit < 10; bit++) number += (red(16 * bit + 8, 32) > 127) << bit;
  const isBlank = red(140, 88) < 100; // As the first is, now and then.
  if (!isBlank) shown.push({ number, masked: red(20, 88) < 100, time_s: captureTime(metadata) });
  video.requestVideoFrameCallback(read);
});

window.overWebrtc = async () => {
  const peer = (window.peer = new RTCPeerConnection({ iceServers: [] }));
  peer.addTransceiver("video", { direction: "recvonly" });
  peer.ontrack = ({ track }) => (video.srcObject = new MediaStream([track]));
  peer.createDataChannel("overlays").onmessage = ({ data }) => {
    const message = JSON.parse(data);
    if (message.type === "overlay") return overlays.push(message);
    captureTime = (m) => message.time_s + ((m.rtpTimestamp - message.rtp_timestamp) | 0) / 90000;
  };
  await peer.setLocalDescription();
  const reply = await fetch("/api/v1/cameras/hall/webrtc", {
    method: "POST",
    headers: { "Content-Type": "application/json", "X-CSRF-Token": window.csrf },
    body: JSON.stringify({ sdp: peer.localDescription.sdp }),
  });
  await peer.setRemoteDescription(await reply.json());
};

window.overWebsocket = () => {
  const socket = new WebSocket(`ws://${location.host}/api/v1/cameras/hall/live`);
  socket.binaryType = "arraybuffer";
  let waiting, buffer;
  const feed = () => buffer && !buffer.updating && waiting.length && buffer.appendBuffer(waiting.shift());
  socket.onmessage = ({ data }) => {
    if (typeof data !== "string") return waiting.push(data), feed();
    const message = JSON.parse(data);
    if (message.type === "overlay") return overlays.push(message);
    const source = new MediaSource();
    [waiting, buffer] = [[], null];
    source.onsourceopen = () => {
      captureTime = (metadata) => message.origin_s + metadata.mediaTime;
      (buffer = source.addSourceBuffer(message.mime)).onupdateend = feed;
      feed();
    };
    video.src = URL.createObjectURL(source);
  };
};

window.play = (address, from_s) =>
  new Promise((resolve, reject) => {
    video.src = `${address}#t=${from_s}`;
    video.onended = () => resolve(video.duration);
    setTimeout(() => reject(new Error(`stuck at ${video.currentTime} s`)), 40_000);
    video.onerror = () => reject(new Error(video.error.message));
  });
