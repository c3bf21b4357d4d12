// Put this on a GameObject and connect OnGesture in the Inspector. It needs NetMQ and MessagePack, from NuGetForUnity.
// No test runs this script: there is no Unity in CI.

using MessagePack;
using NetMQ;
using NetMQ.Sockets;
using UnityEngine;
using UnityEngine.Events;

public class GestureListener : MonoBehaviour
{
    public string Endpoint = "tcp://127.0.0.1:7557";
    public UnityEvent<string, int> OnGesture = new UnityEvent<string, int>(); // the gesture's name, and the body

    SubscriberSocket socket;

    void OnEnable()
    {
        AsyncIO.ForceDotNet.Force(); // without this, and Cleanup below, the editor hangs on the second Play
        socket = new SubscriberSocket();
        socket.Options.Linger = System.TimeSpan.Zero;
        socket.Subscribe("gesture/");
        socket.Connect(Endpoint);
    }

    void Update()
    {
        NetMQMessage message = null;
        while (socket != null && socket.TryReceiveMultipartMessage(ref message)) // never waits
        {
            if (message.FrameCount == 2) Announce(message[1].ToByteArray());
        }
    }

    void Announce(byte[] payload)
    {
        var reader = new MessagePackReader(payload);
        string gesture = null;
        int body = 0;
        for (int fields = reader.ReadMapHeader(); fields > 0; fields--)
        {
            switch (reader.ReadString())
            {
                case "gesture": gesture = reader.ReadString(); break;
                case "body": body = reader.ReadInt32(); break;
                default: reader.Skip(); break;
            }
        }
        OnGesture.Invoke(gesture, body);
    }

    void OnDisable()
    {
        socket?.Dispose();
        socket = null;
        NetMQConfig.Cleanup(false);
    }
}
