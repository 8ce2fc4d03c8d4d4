// An HTTP service with two kinds of slow request. See ../README.md.
using System;
using System.Net;
using System.Threading;

static class Service
{
    sealed class Node
    {
        public Node Next;
        public long Value;
    }

    static readonly Node[] Cache = new Node[40_000];
    static int served;

    static Node List()
    {
        Node head = null;
        for (int i = 0; i < 100; i++) head = new Node { Next = head, Value = i };
        return head;
    }

    static void Main(string[] args)
    {
        for (int i = 0; i < Cache.Length; i++) Cache[i] = List();
        ThreadPool.SetMinThreads(64, 64);
        var listener = new HttpListener { Prefixes = { $"http://localhost:{args[0]}/" } };
        listener.Start();
        Console.WriteLine("ready");
        while (true) ThreadPool.QueueUserWorkItem(Answer, listener.GetContext(), false);
    }

    static void Answer(HttpListenerContext context)
    {
        int number = Interlocked.Increment(ref served);
        for (int i = 0; i < 20; i++) Cache[Random.Shared.Next(Cache.Length)] = List();
        if (number % 200 == 0) GC.Collect();
        if (number % 37 == 0) Thread.Sleep(150);
        context.Response.Close();
    }
}
