// Live video over WebRTC, with overlays on its data channel.

import { api, path } from "./api.js";

const RTP_HZ = 90000;

/** Plays until the attempt is aborted, and aborts it if the connection ends. */
export async function overWebRtc(player, attempt) {
  const peer = new RTCPeerConnection({ iceServers: [] });
  const { receiver } = peer.addTransceiver("video", { direction: "recvonly" });
  const channel = peer.createDataChannel("overlays");
  attempt.signal.addEventListener("abort", () => peer.close());
  receiver.jitterBufferTarget = player.delayS * 1000;
  peer.onconnectionstatechange = () => peer.connectionState === "failed" && attempt.abort();
  channel.onclose = () => attempt.abort();
  channel.onmessage = ({ data }) => {
    const { type, ...message } = JSON.parse(data);
    if (type === "overlay") player.overlay.add(message);
    if (type !== "clock") return;
    const { time_s, rtp_timestamp } = message;
    player.timeOf = ({ rtpTimestamp }) => time_s + ((rtpTimestamp - rtp_timestamp) | 0) / RTP_HZ;
  };
  await peer.setLocalDescription();
  const { sdp } = peer.localDescription;
  await peer.setRemoteDescription(
    await api.post(path`/cameras/${player.cameraId}/webrtc`, { sdp }),
  );
  player.video.srcObject = new MediaStream([receiver.track]);
}
