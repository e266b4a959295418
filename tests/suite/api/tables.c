/* Tables and rows of bytes are read whole, but never into a page that is not there. */
#include "check.h"
#include <sys/mman.h>

enum { PAGE = 4096, ITEMS = 1000, ENTRIES = 100 };

static const char *source =
    "kernel void translate(global uchar *text, global const uchar *table) {\n"
    "    size_t i = get_global_id(0);\n"
    "    if (text[i] < 100) text[i] = table[text[i]];\n"
    "}\n";

static void translate(cl_kernel kernel, const unsigned char *table, int first_letter) {
    unsigned char text[ITEMS], want[ITEMS];
    for (int i = 0; i < ITEMS; i++) {
        text[i] = first_letter + i * 37 % 128;
        want[i] = text[i] < ENTRIES ? table[text[i]] : text[i];
    }
    OK(clSetKernelArgSVMPointer(kernel, 0, text));
    OK(clSetKernelArgSVMPointer(kernel, 1, table));
    OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, XYZ(ITEMS, 1, 1), NULL, NO_EVENTS));
    OK(clFinish(queue));
    SAME_BYTES(text, want);
}

static void entries_may_be_better_aligned_than_their_table(void) {
    cl_kernel kernel = MAKE(clCreateKernel, built(
        "typedef struct __attribute__((aligned(16))) { uchar tag; } Record;\n"
        "kernel void k(global uchar *at, local uchar *heap, int base) {\n"
        "    for (int i = get_local_id(0); i < 512; i += 64) heap[i] = i;\n"
        "    barrier(CLK_LOCAL_MEM_FENCE);\n"
        "    at[get_global_id(0)] = ((local Record *)(heap + base + at[get_global_id(0)]))->tag;\n"
        "}\n"), "k");
    unsigned char at[64];
    for (int i = 0; i < 64; i++) at[i] = i % 15 * 16 + 12;
    cl_mem buffer = buffer_of(at, sizeof at);
    OK(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
    OK(clSetKernelArg(kernel, 1, 512, NULL));
    OK(clSetKernelArg(kernel, 2, 4, &(cl_int){4}));
    OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, XYZ(64, 1, 1), XYZ(64, 1, 1), NO_EVENTS));
    read_buffer(buffer, at, sizeof at);
    for (int i = 0; i < 64; i++) EQUAL(at[i], i % 15 * 16 + 16);
}

/* Only the work-items whose byte lies in `page` read it. */
static void a_row_may_start_and_end_in_missing_pages(const unsigned char *page) {
    cl_kernel kernel = MAKE(clCreateKernel, built(
        "kernel void k(global uchar *text, global const uchar *page, int shift) {\n"
        "    int i = get_global_id(0);\n"
        "    text[i] = text[i] ? page[i - shift] : 7;\n"
        "}\n"), "k");
    static unsigned char text[PAGE + 256], want[PAGE + 256];
    for (int shift = 100; shift < 132; shift++) {
        for (int i = 0; i < PAGE + 256; i++) {
            text[i] = i >= shift && i < shift + PAGE && i % 5;
            want[i] = text[i] ? page[i - shift] : 7;
        }
        OK(clSetKernelArgSVMPointer(kernel, 0, text));
        OK(clSetKernelArgSVMPointer(kernel, 1, page));
        OK(clSetKernelArg(kernel, 2, sizeof shift, &shift));
        OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, XYZ(PAGE + 256, 1, 1), NULL, NO_EVENTS));
        OK(clFinish(queue));
        SAME_BYTES(text, want);
    }
}

int main(void) {
    set_up();
    entries_may_be_better_aligned_than_their_table();
    cl_kernel kernel = MAKE(clCreateKernel, built(source), "translate");
    unsigned char *pages = mmap(NULL, 3 * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    pages += PAGE;
    OK(mprotect(pages, PAGE, PROT_READ | PROT_WRITE));
    for (int i = 0; i < PAGE; i++) pages[i] = i * 11 + i / 256;
    a_row_may_start_and_end_in_missing_pages(pages);
    int starts[] = {0, PAGE - 256, PAGE - 255, PAGE - ENTRIES};
    for (int i = 0; i < 4; i++) translate(kernel, pages + starts[i], 0);
    /* No work-item looks anything up. */
    translate(kernel, pages + PAGE, ENTRIES);
}
