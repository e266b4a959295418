import static org.jocl.CL.*;

import org.jocl.*;

public class Squares {
    static final String SOURCE = "kernel void square(global int *v) { v[get_global_id(0)] *= v[get_global_id(0)]; }";

    public static void main(String[] arguments) {
        setExceptionsEnabled(true);
        int[] values = {1, 2, 3, 4};
        long bytes = values.length * Sizeof.cl_int;

        cl_platform_id[] platforms = new cl_platform_id[1];
        cl_device_id[] devices = new cl_device_id[1];
        clGetPlatformIDs(1, platforms, null);
        clGetDeviceIDs(platforms[0], CL_DEVICE_TYPE_DEFAULT, 1, devices, null);
        cl_context context = clCreateContext(null, 1, devices, null, null, null);
        cl_command_queue queue = clCreateCommandQueueWithProperties(context, devices[0], null, null);
        cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, bytes, Pointer.to(values), null);
        cl_program program = clCreateProgramWithSource(context, 1, new String[] {SOURCE}, null, null);
        clBuildProgram(program, 0, null, null, null, null);
        cl_kernel kernel = clCreateKernel(program, "square", null);

        clSetKernelArg(kernel, 0, Sizeof.cl_mem, Pointer.to(buffer));
        clEnqueueNDRangeKernel(queue, kernel, 1, null, new long[] {values.length}, null, 0, null, null);
        clEnqueueReadBuffer(queue, buffer, true, 0, bytes, Pointer.to(values), 0, null, null);
        System.out.printf("%d %d %d %d%n", values[0], values[1], values[2], values[3]);
    }
}
