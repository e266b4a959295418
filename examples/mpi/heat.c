// Heat spreads over a plate. Each process has a band of rows, and trades its edge rows with its
// neighbours after every step. The output is the same for any number of processes.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { WIDTH = 512, HEIGHT = 512, STEPS = 200, ROW = WIDTH * sizeof(float) };

static const char *SOURCE =
    "kernel void spread(global const float *old, global float *new, int width) {\n"
    "    int i = get_global_id(1) * width + get_global_id(0);\n"
    "    new[i] = 0.2f * (old[i] + old[i - 1] + old[i + 1] + old[i - width] + old[i + width]);\n"
    "}";

static cl_command_queue queue;

static void check(cl_int code) {
    if (code == CL_SUCCESS) return;
    fprintf(stderr, "OpenCL error %d; HEDDLE_LOG=1 says why\n", code);
    MPI_Abort(MPI_COMM_WORLD, 1);
}

// Sends one row to a neighbour, and receives the other neighbour's into a halo row.
static void shift(cl_mem band, int row, int to, int halo, int from) {
    float sent[WIDTH], received[WIDTH] = {0};
    check(clEnqueueReadBuffer(queue, band, CL_TRUE, row * ROW, ROW, sent, 0, NULL, NULL));
    MPI_Sendrecv(sent, WIDTH, MPI_FLOAT, to, 0, received, WIDTH, MPI_FLOAT, from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    check(clEnqueueWriteBuffer(queue, band, CL_TRUE, halo * ROW, ROW, received, 0, NULL, NULL));
}

int main(int argc, char **argv) {
    int rank, ranks, width = WIDTH;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    int first = HEIGHT * rank / ranks, rows = HEIGHT * (rank + 1) / ranks - first;
    int above = rank > 0 ? rank - 1 : MPI_PROC_NULL, below = rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL;

    // The band has a halo row on either side. The plate's edges stay cold.
    float(*band)[WIDTH] = calloc(rows + 2, ROW);
    for (int y = 0; y < rows; y++)
        for (int x = 1; x < WIDTH - 1; x++) band[y + 1][x] = (x / 37 + (first + y) / 53) % 3 * 50;

    cl_platform_id platform;
    cl_device_id device;
    check(clGetPlatformIDs(1, &platform, NULL));
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &device, NULL));
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &SOURCE, NULL, NULL);
    check(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    cl_kernel spread = clCreateKernel(program, "spread", NULL);
    cl_mem buffers[2];
    for (int side = 0; side < 2; side++)
        buffers[side] = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, (rows + 2) * ROW, band, NULL);

    for (int step = 0; step < STEPS; step++) {
        cl_mem old = buffers[step % 2], new = buffers[1 - step % 2];
        shift(old, 1, above, rows + 1, below);
        shift(old, rows, below, 0, above);
        check(clSetKernelArg(spread, 0, sizeof old, &old));
        check(clSetKernelArg(spread, 1, sizeof new, &new));
        check(clSetKernelArg(spread, 2, sizeof width, &width));
        size_t offset[] = {1, 1}, size[] = {WIDTH - 2, rows};
        check(clEnqueueNDRangeKernel(queue, spread, 2, offset, size, NULL, 0, NULL, NULL));
    }
    check(clEnqueueReadBuffer(queue, buffers[STEPS % 2], CL_TRUE, 0, (rows + 2) * ROW, band, 0, NULL, NULL));

    // A sum of integers does not depend on its order.
    long long heat = 0, total;
    for (int y = 1; y <= rows; y++)
        for (int x = 0; x < WIDTH; x++) heat += (long long)(band[y][x] * 1e6);
    MPI_Reduce(&heat, &total, 1, MPI_LONG_LONG, MPI_SUM, 0, MPI_COMM_WORLD);
    if (rank == 0) printf("mean temperature %.12f\n", total / 1e6 / WIDTH / HEIGHT);
    MPI_Finalize();
}
