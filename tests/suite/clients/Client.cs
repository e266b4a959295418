// Drives OpenCL by P/Invoke, in the styles and under the library names that C# bindings use.

using System;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Text;
using System.Threading;

static class CL
{
    public const int Success = 0, Complete = 0, InvalidValue = -30, InvalidCommandQueue = -36;
    public const uint PlatformName = 0x0902;
    public const uint QueueContext = 0x1090, QueueDevice = 0x1091, QueueReferenceCount = 0x1092;
    public const uint QueueProperties = 0x1093, QueueSize = 0x1094, QueuePropertiesArray = 0x1098;
    public const ulong DeviceTypeAll = 0xFFFFFFFF, ProfilingEnable = 2, CopyHostPointer = 32;

    public delegate void EventCallback(IntPtr finished, int status, IntPtr data);

    [DllImport("opencl.dll", EntryPoint = "clGetCommandQueueInfo")]
    public static extern int QueueBytes(
        IntPtr queue, uint name, IntPtr size, [Out] byte[] value, out IntPtr sizeOut);
    [DllImport("OpenCL.dll", EntryPoint = "clGetCommandQueueInfo")]
    public static extern int QueuePointer(
        IntPtr queue, uint name, IntPtr size, IntPtr value, out IntPtr sizeOut);
    [DllImport("OpenCL", EntryPoint = "clGetCommandQueueInfo")]
    public static extern int QueueHandles(
        IntPtr queue, uint name, IntPtr size, [Out] IntPtr[] value, IntPtr sizeOut);
    [DllImport("libOpenCL.so", EntryPoint = "clGetCommandQueueInfo")]
    public static extern int QueueNarrowSize(
        IntPtr queue, uint name, uint size, out uint value, IntPtr sizeOut);

    const string Library = "opencl.dll";

    [DllImport(Library)]
    public static extern int clGetPlatformIDs(uint room, out IntPtr platform, out uint count);
    [DllImport(Library)]
    public static extern int clGetPlatformInfo(
        IntPtr platform, uint name, IntPtr size, StringBuilder value, IntPtr sizeOut);
    [DllImport(Library)]
    public static extern int clGetDeviceIDs(
        IntPtr platform, ulong type, uint room, out IntPtr device, out uint count);
    [DllImport(Library)]
    public static extern IntPtr clCreateContext(
        IntPtr[] properties, uint count, ref IntPtr device, IntPtr notify, IntPtr data, out int code);
    [DllImport(Library)]
    public static extern IntPtr clCreateCommandQueueWithProperties(
        IntPtr context, IntPtr device, ulong[] properties, out int code);
    [DllImport(Library)]
    public static extern IntPtr clCreateBuffer(
        IntPtr context, ulong flags, IntPtr size, int[] values, out int code);
    [DllImport(Library)]
    public static extern IntPtr clCreateProgramWithSource(
        IntPtr context, uint count, string[] sources, IntPtr[] lengths, out int code);
    [DllImport(Library)]
    public static extern int clBuildProgram(
        IntPtr program, uint count, IntPtr[] devices, string options, IntPtr notify, IntPtr data);
    [DllImport(Library)]
    public static extern IntPtr clCreateKernel(IntPtr program, string name, out int code);
    [DllImport(Library)]
    public static extern int clSetKernelArg(IntPtr kernel, uint index, IntPtr size, ref IntPtr value);
    [DllImport(Library)]
    public static extern IntPtr clCreateUserEvent(IntPtr context, out int code);
    [DllImport(Library)]
    public static extern int clSetUserEventStatus(IntPtr gate, int status);
    [DllImport(Library)]
    public static extern int clEnqueueNDRangeKernel(
        IntPtr queue, IntPtr kernel, uint dimensions, IntPtr[] offset, IntPtr[] global,
        IntPtr[] local, uint waits, IntPtr[] waitList, out IntPtr launch);
    [DllImport(Library)]
    public static extern int clSetEventCallback(
        IntPtr launch, int status, EventCallback callback, IntPtr data);
    [DllImport(Library)]
    public static extern int clFlush(IntPtr queue);
    [DllImport(Library)]
    public static extern int clEnqueueReadBuffer(
        IntPtr queue, IntPtr buffer, uint blocking, IntPtr offset, IntPtr size, [Out] int[] values,
        uint waits, IntPtr[] waitList, IntPtr read);
}

static class Client
{
    static readonly ulong[] Properties = { CL.QueueProperties, CL.ProfilingEnable, 0 };
    static readonly IntPtr Word = (IntPtr)IntPtr.Size;
    static IntPtr device, context, queue;

    static void Main()
    {
        Connect();
        QueryTheQueue();
        RunAKernelWithACallback();
        CatchANullDereference();
        Console.WriteLine("done");
    }

    static void Connect()
    {
        Check(CL.clGetPlatformIDs(1, out IntPtr platform, out uint count));
        var name = new StringBuilder(256);
        Check(CL.clGetPlatformInfo(platform, CL.PlatformName, (IntPtr)256, name, IntPtr.Zero));
        Expect(name.ToString(), "Heddle");
        Expect(count, 1u);

        Check(CL.clGetDeviceIDs(platform, CL.DeviceTypeAll, 1, out device, out count));
        context = CL.clCreateContext(null, 1, ref device, IntPtr.Zero, IntPtr.Zero, out int code);
        Check(code);
        queue = CL.clCreateCommandQueueWithProperties(context, device, Properties, out code);
        Check(code);
    }

    static void QueryTheQueue()
    {
        var bytes = new byte[64];
        Check(CL.QueueBytes(queue, CL.QueueProperties, (IntPtr)64, bytes, out IntPtr size));
        Expect(BitConverter.ToUInt64(bytes, 0), CL.ProfilingEnable);
        Expect((int)size, 8);

        IntPtr raw = Marshal.AllocHGlobal(Word);
        Check(CL.QueuePointer(queue, CL.QueueContext, Word, raw, out size));
        Expect(Marshal.ReadIntPtr(raw), context);
        Marshal.FreeHGlobal(raw);

        var handles = new IntPtr[1];
        Check(CL.QueueHandles(queue, CL.QueueDevice, Word, handles, IntPtr.Zero));
        Expect(handles[0], device);

        Check(CL.QueueNarrowSize(queue, CL.QueueReferenceCount, 4, out uint count, IntPtr.Zero));
        Expect(count, 1u);

        Check(CL.QueuePointer(queue, CL.QueuePropertiesArray, IntPtr.Zero, IntPtr.Zero, out size));
        bytes = new byte[(int)size];
        Check(CL.QueueBytes(queue, CL.QueuePropertiesArray, size, bytes, out size));
        Expect(bytes.SequenceEqual(Properties.SelectMany(BitConverter.GetBytes)), true);

        Expect(CL.QueueBytes(queue, CL.QueueContext, (IntPtr)4, bytes, out size), CL.InvalidValue);
        Expect(CL.QueueBytes(queue, CL.QueueSize, Word, bytes, out size), CL.InvalidCommandQueue);
    }

    static void RunAKernelWithACallback()
    {
        string[] source = { "kernel void square(global int *v) { int i = get_global_id(0); v[i] *= v[i]; }" };
        IntPtr program = CL.clCreateProgramWithSource(context, 1, source, null, out int code);
        Check(CL.clBuildProgram(program, 0, null, "", IntPtr.Zero, IntPtr.Zero));
        IntPtr kernel = CL.clCreateKernel(program, "square", out code);
        int[] values = Enumerable.Range(0, 40000).ToArray();
        var size = (IntPtr)(4 * values.Length);
        IntPtr buffer = CL.clCreateBuffer(context, CL.CopyHostPointer, size, values, out code);
        Check(CL.clSetKernelArg(kernel, 0, Word, ref buffer));

        // The gate holds the launch back until it has its callback.
        IntPtr[] gate = { CL.clCreateUserEvent(context, out code) }, global = { (IntPtr)values.Length };
        Check(CL.clEnqueueNDRangeKernel(queue, kernel, 1, null, global, null, 1, gate, out IntPtr launch));
        var called = new ManualResetEventSlim();
        object received = null;
        CL.EventCallback callback = (finished, status, data) =>
        {
            GC.Collect(); // The collector must be able to stop the world from a foreign thread.
            received = Tuple.Create(finished, status, (int)data);
            called.Set();
        };
        Check(CL.clSetEventCallback(launch, CL.Complete, callback, (IntPtr)42));
        Check(CL.clFlush(queue));
        Check(CL.clSetUserEventStatus(gate[0], CL.Complete));
        called.Wait();
        GC.KeepAlive(callback);
        Expect(received, Tuple.Create(launch, CL.Complete, 42));
        GC.Collect();

        Check(CL.clEnqueueReadBuffer(queue, buffer, 1, IntPtr.Zero, size, values, 0, null, IntPtr.Zero));
        Expect(values.SequenceEqual(Enumerable.Range(0, values.Length).Select(i => i * i)), true);
    }

    // The exception comes from the runtime's SIGSEGV handler, which must still be in place.
    static void CatchANullDereference()
    {
        try
        {
            First(null);
        }
        catch (NullReferenceException)
        {
            Console.WriteLine("caught");
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int First(int[] values) => values[0];

    static void Check(int code) => Expect(code, CL.Success);

    static void Expect<T>(T actual, T expected)
    {
        if (!Equals(actual, expected))
            throw new Exception($"expected {expected}, got {actual}");
    }
}
