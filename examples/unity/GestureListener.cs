// Put this on a GameObject, connect its events in the Inspector, and start `gestured bridge websocket`.
// It needs no package. To use ZeroMQ instead, take NetMQ 4.0.1 or later: the daemon refuses the ZMTP 2 of earlier ones.

using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Diagnostics;
using System.IO;
using System.Linq;
using System.Net.WebSockets;
using System.Text;
using System.Threading;
using System.Threading.Tasks;
using Gestured;
using UnityEngine;
using UnityEngine.Events;

public class GestureListener : MonoBehaviour
{
    public string Url = "ws://127.0.0.1:7558/";
    public UnityEvent<string, int> OnGesture = new UnityEvent<string, int>(); // the gesture's name, and the body
    public UnityEvent<string, int> OnPlayerGesture = new UnityEvent<string, int>(); // its name, and the player
    public UnityEvent<string, int> OnPoseBegan = new UnityEvent<string, int>(); // the pose's name, and the player
    public UnityEvent<string, int> OnPoseEnded = new UnityEvent<string, int>();
    public UnityEvent<int> OnPlayerJoined = new UnityEvent<int>();
    public UnityEvent<int> OnPlayerLeft = new UnityEvent<int>();

    const double SilenceSeconds = 3; // the daemon sends its status every second
    const double StaleSeconds = 1; // a gesture that has waited longer, as while the game was paused, is dropped
    const int MostWaiting = 2000; // messages

    readonly Stopwatch clock = Stopwatch.StartNew();
    ConcurrentQueue<Tuple<double, string>> inbox; // each message, after the time at which it came
    CancellationTokenSource stop;
    double heard;
    HeldPose[] held = { };
    int[] players = { };
    BodyMeasures[] measured = { };

    /// <summary>Whether a daemon has been heard from lately.</summary>
    public bool Alive { get; private set; }

    /// <summary>Whether that player, or anyone if it is 0, holds the pose now.</summary>
    public bool Holds(string pose, int player = 0) =>
        held.Any(each => each.pose == pose && (player == 0 || each.player == player));

    /// <summary>The player's latest measures, or null while they are not in view.</summary>
    public Measures MeasuresOf(int player) => measured.FirstOrDefault(each => each.player == player)?.values;

    void OnEnable()
    {
        var address = new UriBuilder(Url) { Query = "topics=gesture,pose,player,measures,status" }.Uri;
        var queue = inbox = new ConcurrentQueue<Tuple<double, string>>();
        var stopped = (stop = new CancellationTokenSource()).Token;
        Task.Run(() => KeepReceiving(address, queue, stopped));
    }

    void OnDisable()
    {
        stop?.Cancel();
        inbox = null;
        Apply(new Status());
    }

    // Events are raised here, on Unity's main thread.
    void Update()
    {
        Tuple<double, string> message;
        while (inbox != null && inbox.TryDequeue(out message))
        {
            heard = message.Item1;
            Read(message.Item2, stale: clock.Elapsed.TotalSeconds - heard > StaleSeconds);
        }
        if (Alive && clock.Elapsed.TotalSeconds - heard > SilenceSeconds) Apply(new Status());
    }

    void Read(string json, bool stale)
    {
        var message = JsonUtility.FromJson<Message>(json);
        if (message.type == "status") Apply(JsonUtility.FromJson<Status>(json));
        else if (message.type == "measures") measured = JsonUtility.FromJson<MeasuresMessage>(json).bodies;
        else if (message.type == "player" && message.state == "left")
        {
            // Someone else may take the number in the same frame, and the status would then show no change.
            Change(held.Where(each => each.player != message.player), players.Where(each => each != message.player));
        }
        else if (message.type == "gesture" && !stale)
        {
            OnGesture.Invoke(message.gesture, message.body);
            OnPlayerGesture.Invoke(message.gesture, message.player);
        }
    }

    // A status follows every change of players and poses. Events are the differences from the one before, so each
    // beginning gets its end, also when the daemon or the bridge goes away.
    void Apply(Status status)
    {
        Alive = status.state == "running" || status.state == "waiting";
        if (status.bodies == 0 || !Alive) measured = new BodyMeasures[0];
        Change(status.held, status.players.Select(each => each.player));
    }

    void Change(IEnumerable<HeldPose> heldNow, IEnumerable<int> playersNow)
    {
        var heldBefore = held;
        var playersBefore = players;
        held = heldNow.ToArray();
        players = playersNow.ToArray();
        foreach (var each in heldBefore.Except(held)) OnPoseEnded.Invoke(each.pose, each.player);
        foreach (var player in playersBefore.Except(players)) OnPlayerLeft.Invoke(player);
        foreach (var player in players.Except(playersBefore)) OnPlayerJoined.Invoke(player);
        foreach (var each in held.Except(heldBefore)) OnPoseBegan.Invoke(each.pose, each.player);
    }

    async Task KeepReceiving(Uri address, ConcurrentQueue<Tuple<double, string>> queue, CancellationToken stopped)
    {
        while (!stopped.IsCancellationRequested)
        {
            using (var socket = new ClientWebSocket())
            {
                try
                {
                    await socket.ConnectAsync(address, stopped);
                    for (string json; (json = await Receive(socket, stopped)) != "";)
                    {
                        Tuple<double, string> oldest;
                        queue.Enqueue(Tuple.Create(clock.Elapsed.TotalSeconds, json));
                        if (queue.Count > MostWaiting) queue.TryDequeue(out oldest);
                    }
                }
                catch (WebSocketException)
                {
                    // The bridge has gone, or has not been started yet.
                }
            }
            await Task.Delay(1000, stopped);
        }
    }

    // One whole message, or "" when the bridge closes the connection.
    static async Task<string> Receive(WebSocket socket, CancellationToken stopped)
    {
        var buffer = new ArraySegment<byte>(new byte[4096]);
        var message = new MemoryStream();
        WebSocketReceiveResult part;
        do
        {
            part = await socket.ReceiveAsync(buffer, stopped);
            message.Write(buffer.Array, 0, part.Count);
        } while (!part.EndOfMessage);
        return Encoding.UTF8.GetString(message.ToArray());
    }
}

// The fields of the messages, as docs/protocol.md gives them. JsonUtility skips those that are not declared.
namespace Gestured
{
    [Serializable]
    public class Message
    {
        public string type, gesture, state;
        public int body, player;
    }

    [Serializable]
    public class Status
    {
        public string state;
        public int bodies;
        public HeldPose[] held = { };
        public Player[] players = { };
    }

    [Serializable]
    public struct HeldPose
    {
        public string pose, side;
        public int body, player;
    }

    [Serializable]
    public struct Player
    {
        public int player;
    }

    [Serializable]
    public class MeasuresMessage
    {
        public BodyMeasures[] bodies;
    }

    [Serializable]
    public class BodyMeasures
    {
        public int body, player;
        public Measures values;
    }

    // docs/poses.md gives the meaning and unit of each.
    [Serializable]
    public class Measures
    {
        public float x, z, speed, travel, lean, bow, turn, crouch, rise, feet_forward, hand_gap, steps_per_second;
        public float left_elbow, left_shoulder, left_hip, left_knee, left_foot_up;
        public float right_elbow, right_shoulder, right_hip, right_knee, right_foot_up;
        public float left_hand_out, left_hand_up, left_hand_forward, left_hand_to_head, left_hand_speed;
        public float right_hand_out, right_hand_up, right_hand_forward, right_hand_to_head, right_hand_speed;
        public float left_pointer_x, left_pointer_y, left_pointer_push, left_pointer_active, left_grip;
        public float right_pointer_x, right_pointer_y, right_pointer_push, right_pointer_active, right_grip;
    }
}
