// Writes a trace as a table, or in Chrome's trace format.
#include "base/numbers.h"
#include "base/text.h"
#include "plan/trace.h"

#include <inttypes.h>

enum { WIDEST_NODE = 60 };

// To one decimal place, with a point whatever the locale.
static struct kiln_phrase format_number(double value)
{
    struct kiln_phrase phrase;
    const int64_t tenths = value > 0 && value < 1e17 ? (int64_t)(value * 10 + 0.5) : 0;
    kiln_text_add(&(struct kiln_text){phrase.text, sizeof phrase.text, 0}, "%" PRId64 ".%d",
                  tenths / 10, (int)(tenths % 10));
    return phrase;
}

static struct kiln_phrase format_rate(const kiln_launch_info *launch, double amount)
{
    return format_number(launch->seconds > 0 ? amount / launch->seconds * 1e-9 : 0);
}

static void write_table(const kiln_trace *trace, struct kiln_text *text)
{
    const kiln_launch_info *end = trace->launches + trace->launch_count;
    int width = 4;
    double total = 0;
    for (const kiln_launch_info *launch = trace->launches; launch < end; launch++) {
        width = (int)kiln_min(kiln_max(width, (int64_t)strlen(launch->node)), WIDEST_NODE);
        total += launch->seconds;
    }
    kiln_text_add(text, "%-*s %10s %6s %8s %9s  %-18s %s\n", width, "node", "us", "%", "GB/s",
                  "GFLOP/s", "strategy", "line");
    for (const kiln_launch_info *launch = trace->launches; launch < end; launch++) {
        kiln_text_add(text, "%-*s %10s %6s %8s %9s  %-*s%s\n", width, launch->node,
                      format_number(launch->seconds * 1e6).text,
                      format_number(total > 0 ? launch->seconds / total * 100 : 0).text,
                      format_rate(launch, (double)launch->bytes).text,
                      launch->flops > 0 ? format_rate(launch, launch->flops).text : "",
                      *launch->origin ? 19 : 0, launch->strategy, launch->origin);
        if (*launch->reason) {
            kiln_text_add(text, "    general, because %s\n", launch->reason);
        }
    }
    const size_t launches = trace->launch_count - trace->wait_count;
    kiln_text_add(text, "%s: %zu launch%s, ", trace->name, launches, launches == 1 ? "" : "es");
    if (trace->wait_count > 0) {
        kiln_text_add(text, "%zu wait%s, ", trace->wait_count, trace->wait_count == 1 ? "" : "s");
    }
    kiln_text_add(text, "%s us on the device\n", format_number(total * 1e6).text);
}

// The runtime links no JSON library, and this is all of one that it needs.
static void add_string(struct kiln_text *text, const char *key, const char *value)
{
    kiln_text_add(text, "\"%s\": \"", key);
    for (const unsigned char *letter = (const unsigned char *)value; *letter; letter++) {
        if (*letter < ' ' || *letter == '"' || *letter == '\\') {
            kiln_text_add(text, "\\u%04x", *letter);
        } else {
            kiln_text_add(text, "%c", *letter);
        }
    }
    kiln_text_add(text, "\", ");
}

static void add_microseconds(struct kiln_text *text, const char *key, double seconds)
{
    const int64_t nanoseconds = kiln_max((int64_t)(seconds * 1e9 + 0.5), 0);
    kiln_text_add(text, "\"%s\": %" PRId64 ".%03d, ", key, nanoseconds / 1000,
                  (int)(nanoseconds % 1000));
}

static void write_chrome(const kiln_trace *trace, struct kiln_text *text)
{
    kiln_text_add(text, "{\"traceEvents\": [");
    for (size_t at = 0; at < trace->launch_count; at++) {
        const kiln_launch_info *launch = &trace->launches[at];
        kiln_text_add(text, "%s\n{", at ? "," : "");
        add_string(text, "name", launch->node);
        add_string(text, "cat", trace->name);
        add_microseconds(text, "ts", launch->start);
        add_microseconds(text, "dur", launch->seconds);
        kiln_text_add(text, "\"ph\": \"X\", \"pid\": 1, \"tid\": 1, \"args\": {");
        add_string(text, "line", launch->origin);
        add_string(text, "kernel", launch->kernel);
        add_string(text, "strategy", launch->strategy);
        add_string(text, "reason", launch->reason);
        kiln_text_add(text, "\"bytes\": %" PRIu64 ", \"GB/s\": %s, \"GFLOP/s\": %s}}",
                      launch->bytes, format_rate(launch, (double)launch->bytes).text,
                      format_rate(launch, launch->flops).text);
    }
    kiln_text_add(text, "\n]}\n");
}

kiln_status kiln_trace_get_text(const kiln_trace *trace, kiln_trace_format format, char *text,
                                size_t capacity, size_t *length)
{
    struct kiln_text written = {text, capacity, 0};
    KILN_TRY(kiln_check_handle(trace, KILN_KIND_TRACE));
    KILN_TRY(kiln_check_pointer(length, "the result pointer"));
    KILN_TRY(capacity > 0 ? kiln_check_pointer(text, "the text buffer") : KILN_OK);
    if (format != KILN_TRACE_TABLE && format != KILN_TRACE_CHROME) {
        return KILN_INVALID("unknown trace format %d", (int)format);
    }
    (format == KILN_TRACE_TABLE ? write_table : write_chrome)(trace, &written);
    *length = written.length;
    return KILN_OK;
}
