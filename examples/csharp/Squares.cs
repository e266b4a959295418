using System;
using System.Runtime.InteropServices;

static class Squares
{
    const string Source = "kernel void square(global int *v) { v[get_global_id(0)] *= v[get_global_id(0)]; }";
    const ulong DefaultDevice = 1, CopyHostPointer = 32;
    static readonly IntPtr Null = IntPtr.Zero;

    [DllImport("OpenCL")] static extern int clGetPlatformIDs(uint count, out IntPtr platform, IntPtr found);
    [DllImport("OpenCL")] static extern int clGetDeviceIDs(IntPtr platform, ulong type, uint count, out IntPtr device, IntPtr found);
    [DllImport("OpenCL")] static extern IntPtr clCreateContext(IntPtr properties, uint count, ref IntPtr device, IntPtr notify, IntPtr data, IntPtr error);
    [DllImport("OpenCL")] static extern IntPtr clCreateCommandQueueWithProperties(IntPtr context, IntPtr device, IntPtr properties, IntPtr error);
    [DllImport("OpenCL")] static extern IntPtr clCreateBuffer(IntPtr context, ulong flags, long size, int[] contents, IntPtr error);
    [DllImport("OpenCL")] static extern IntPtr clCreateProgramWithSource(IntPtr context, uint count, string[] texts, IntPtr lengths, IntPtr error);
    [DllImport("OpenCL")] static extern int clBuildProgram(IntPtr program, uint count, IntPtr devices, string options, IntPtr notify, IntPtr data);
    [DllImport("OpenCL")] static extern IntPtr clCreateKernel(IntPtr program, string name, IntPtr error);
    [DllImport("OpenCL")] static extern int clSetKernelArg(IntPtr kernel, uint index, long size, ref IntPtr value);
    [DllImport("OpenCL")] static extern int clEnqueueNDRangeKernel(IntPtr queue, IntPtr kernel, uint dimensions, long[] offset, long[] size, long[] local, uint waits, IntPtr events, IntPtr done);
    [DllImport("OpenCL")] static extern int clEnqueueReadBuffer(IntPtr queue, IntPtr buffer, bool blocking, long offset, long size, [Out] int[] into, uint waits, IntPtr events, IntPtr done);

    static void Check(int code)
    {
        if (code != 0) throw new Exception($"OpenCL error {code}; HEDDLE_LOG=1 says why");
    }

    static void Main()
    {
        int[] values = { 1, 2, 3, 4 };
        long bytes = values.Length * sizeof(int);
        Check(clGetPlatformIDs(1, out IntPtr platform, Null));
        Check(clGetDeviceIDs(platform, DefaultDevice, 1, out IntPtr device, Null));
        IntPtr context = clCreateContext(Null, 1, ref device, Null, Null, Null);
        IntPtr queue = clCreateCommandQueueWithProperties(context, device, Null, Null);
        IntPtr buffer = clCreateBuffer(context, CopyHostPointer, bytes, values, Null);
        IntPtr program = clCreateProgramWithSource(context, 1, new[] { Source }, Null, Null);
        Check(clBuildProgram(program, 0, Null, "", Null, Null));
        IntPtr kernel = clCreateKernel(program, "square", Null);

        Check(clSetKernelArg(kernel, 0, IntPtr.Size, ref buffer));
        Check(clEnqueueNDRangeKernel(queue, kernel, 1, null, new long[] { values.Length }, null, 0, Null, Null));
        Check(clEnqueueReadBuffer(queue, buffer, true, 0, bytes, values, 0, Null, Null));
        Console.WriteLine(string.Join(" ", values));
    }
}
