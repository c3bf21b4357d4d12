// Runs listeners as Unity would, and prints what one of them raises. Its argument is the bridge's address.
// A second argument stops the listener's clock, so that a stall of the machine makes no gesture stale.

using System;
using System.Diagnostics;
using System.Reflection;
using System.Threading;

static class Scene
{
    const BindingFlags Private = BindingFlags.Instance | BindingFlags.NonPublic;

    static void Send(GestureListener listener, string message) =>
        typeof(GestureListener).GetMethod(message, Private).Invoke(listener, null);

    static void Main(string[] arguments)
    {
        var listener = new GestureListener { Url = arguments[0] };
        var other = new GestureListener { Url = arguments[0] };
        if (arguments.Length > 1) ((Stopwatch)typeof(GestureListener).GetField("clock", Private).GetValue(listener)).Stop();
        listener.OnGesture.AddListener((name, body) => Console.WriteLine($"body {body} did {name}"));
        listener.OnPlayerGesture.AddListener((name, player) => Console.WriteLine($"player {player} did {name}"));
        listener.OnPlayerJoined.AddListener(player => Console.WriteLine($"player {player} joined"));
        listener.OnPlayerLeft.AddListener(player => Console.WriteLine($"player {player} left"));
        listener.OnPoseEnded.AddListener((name, player) => Console.WriteLine($"player {player} ended {name}"));
        listener.OnPoseBegan.AddListener((name, player) => Console.WriteLine(
            $"player {player} began {name}: held {listener.Holds(name, player)}, lean {listener.MeasuresOf(player)?.lean:0}"));

        // Disabling one listener must not disturb another, and a listener can be enabled again.
        Send(listener, "OnEnable");
        Send(listener, "OnDisable");
        Send(listener, "OnEnable");
        Send(other, "OnEnable");
        Send(other, "OnDisable");
        while (true)
        {
            var wasAlive = listener.Alive;
            Send(listener, "Update");
            if (listener.Alive != wasAlive) Console.WriteLine(wasAlive ? "not alive" : "alive");
            Thread.Sleep(15);
        }
    }
}
