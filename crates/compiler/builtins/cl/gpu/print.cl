// Appends a call of printf to the launch's buffer, in the form that `heddle_abi::GpuLaunch` gives.
// The host cannot follow the GPU's pointers, so the format and the strings are copied too.

#include "machine.h"

// `heddle_abi::PRINT_BUFFER_BYTES` and `PRINTED_STRING`.
#define BUFFER_BYTES (16ul << 20)
#define STRING (1ul << 63)

INLINE uint words_of(ulong bytes) { return (bytes + 7) / 8; }

// Copies a string, unless `to` is null. Gives the words that it takes.
INLINE uint put_text(global ulong *to, constant char *text) {
    uint length = 0;
    do
        if (to) ((global char *)to)[length] = text[length];
    while (text[length++]);
    return words_of(length);
}

// Moves `format` past its next conversion, and says whether that is of a string.
INLINE bool next_is_string(constant char *private *format) {
    for (bool is_inside = false; **format; ++*format) {
        char letter = **format;
        if (letter == '%') is_inside = !is_inside;
        for (constant char *end = "diouxXfFeEgGaAcsp"; is_inside && *end; end++)
            if (letter == *end) return *(*format)++ == 's';
    }
    return false;
}

// Writes the record, unless that is null. Gives the words that it takes.
OUTLINED uint put_record(global ulong *record, constant char *format, const private ulong *values) {
    uint length = 1;
    for (uint index = 0; index < values[0]; index++) length += 1 + words_of(values[length]);
    for (uint at = 0; record && at < length; at++) record[2 + at] = values[at];

    uint end = 2 + length;
    if (record) record[1] = end;
    end += put_text(record ? record + end : 0, format);
    for (uint at = 1; at < length; at += 1 + words_of(values[at]))
        if (next_is_string(&format) && values[at] == 8 && values[at + 1] != 0) {
            if (record) record[2 + at] |= STRING, record[3 + at] = end;
            end += put_text(record ? record + end : 0, (constant char *)values[at + 1]);
        }
    if (record) record[0] = end;
    return end;
}

int __heddle_print(constant char *format, const private ulong *values) {
    global ulong *buffer = LAUNCH.print_buffer;
    ulong words = put_record(0, format, values), room = BUFFER_BYTES / 8;
    ulong start = 1 + atom_add(buffer, words);
    if (start + words > room) {
        if (start < room) buffer[start] = 0;
        return -1;
    }
    put_record(buffer + start, format, values);
    return 0;
}
