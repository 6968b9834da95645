// Binds a call's attributes to a pipeline's sizes. An option that takes a list has a port for each
// item, and one that takes fractions has two.
#include "op/options.h"
#include "pipeline/pipeline.h"

enum { LARGEST_TERM = 1 << 19 };

// The nearest fraction with small terms, by continued fractions. So 0.7 is 7/10, even as an f32.
bool kiln_fraction_of(double value, int64_t terms[2])
{
    int64_t before[2] = {0, 1};
    terms[0] = 1;
    terms[1] = 0;
    for (double rest = value; rest >= 0 && rest < LARGEST_TERM;) {
        const int64_t whole = (int64_t)rest;
        const int64_t next[2] = {whole * terms[0] + before[0], whole * terms[1] + before[1]};
        if (next[0] > LARGEST_TERM || next[1] > LARGEST_TERM) {
            break;
        }
        memcpy(before, terms, sizeof before);
        memcpy(terms, next, sizeof next);
        rest = rest - (double)whole > 1e-9 ? 1 / (rest - (double)whole) : -1;
    }
    return terms[0] > 0 && terms[1] > 0;
}

static kiln_status read_word(const struct kiln_port *port, const kiln_attr *attr, int64_t *value)
{
    char copy[256];
    const char *words[33] = {0};
    char *rest = NULL;
    union kiln_option_value read;
    kiln_text_add(&(struct kiln_text){copy, sizeof copy, 0}, "%s", port->words);
    for (size_t at = 0; at + 1 < KILN_COUNT(words); at++) {
        words[at] = strtok_r(at ? NULL : copy, " ", &rest);
    }
    KILN_TRY(kiln_option_read(&(struct kiln_option){.kind = KILN_OPTION_WORD, .words = words}, attr,
                              KILN_NO_TYPE, &read));
    *value = read.word;
    return KILN_OK;
}

// A single number stands for every item.
static bool read_real(const kiln_attr *attr, size_t item, size_t count, double *real)
{
    uint64_t bits = 0;
    if (attr->kind == KILN_ATTR_NUMBER) {
        const bool is_real =
            kiln_scalar_bits(attr->as.number, KILN_F64, attr->name, &bits) == KILN_OK;
        memcpy(real, &bits, sizeof bits);
        return is_real;
    }
    if ((attr->kind != KILN_ATTR_INTS && attr->kind != KILN_ATTR_REALS) || !attr->as.ints ||
        (attr->count != count && attr->count != 1)) {
        return false;
    }
    item = attr->count == 1 ? 0 : item;
    *real = attr->kind == KILN_ATTR_INTS ? (double)attr->as.ints[item] : attr->as.reals[item];
    return true;
}

// `place` is the port's among the `count` that share its name.
static kiln_status read_port(const struct kiln_port *port, const kiln_attr *attr, size_t place,
                             size_t count, int64_t *value)
{
    const size_t width = port->type == KILN_F64 ? 2 : 1;
    int64_t terms[2];
    double real = 0;
    if (*port->words) {
        return read_word(port, attr, value);
    }
    const bool is_read =
        read_real(attr, place / width, count / width, &real) && real > -0x1p53 && real < 0x1p53;
    if (is_read && width == 2 && kiln_fraction_of(real, terms)) {
        *value = terms[place % 2];
        return KILN_OK;
    }
    *value = is_read ? (int64_t)real : 0;
    if (is_read && width == 1 && (double)*value == real && (real >= 0 || port->type == KILN_I64)) {
        return KILN_OK;
    }
    return KILN_INVALID("%s takes one %s%s", attr->name,
                        width == 2               ? "number above 0"
                        : port->type == KILN_I64 ? "whole number"
                                                 : "whole number that is not negative",
                        count > width ? ", or one for each axis" : "");
}

static kiln_status unknown_option(const struct kiln_pipeline *pipeline, const char *name)
{
    const struct kiln_port *ports = pipeline->ports[KILN_PORT_SIZE];
    char names[256] = "none";
    struct kiln_text text = {names, sizeof names, 0};
    for (uint32_t at = 0; at < pipeline->port_count[KILN_PORT_SIZE]; at++) {
        if (at == 0 || strcmp(ports[at].name, ports[at - 1].name) != 0) {
            kiln_text_add(&text, "%s%s", at ? ", " : "", ports[at].name);
        }
    }
    return KILN_INVALID("there is no option \"%s\"; it has %s", name, names);
}

static kiln_status bind_attr(struct kiln_pipeline_call *call, const kiln_attr *attr)
{
    const struct kiln_port *first = call->pipeline.ports[KILN_PORT_SIZE];
    const struct kiln_port *end = first + call->pipeline.port_count[KILN_PORT_SIZE];
    size_t count = 0;
    KILN_TRY(kiln_check_pointer(attr->name, "an attribute's name"));
    while (first < end && strcmp(first->name, attr->name) != 0) {
        first++;
    }
    while (first + count < end && strcmp(first[count].name, attr->name) == 0) {
        count++;
    }
    for (size_t at = 0; at < count; at++) {
        int64_t *size = &call->sizes[first[at].number];
        if (*size != KILN_UNBOUND) {
            return KILN_INVALID("%s is given twice", attr->name);
        }
        KILN_TRY(read_port(&first[at], attr, at, count, size));
    }
    return count > 0 ? KILN_OK : unknown_option(&call->pipeline, attr->name);
}

kiln_status kiln_pipeline_bind_options(struct kiln_pipeline_call *call, const kiln_op *op)
{
    kiln_op fields_alone = *op;
    fields_alone.attr_count = 0;
    KILN_TRY(kiln_options_read(NULL, &fields_alone, 0, KILN_NO_TYPE, NULL));
    for (size_t at = 0; at < op->attr_count; at++) {
        KILN_TRY(kiln_check_pointer(op->attrs, "the list of attributes"));
        KILN_TRY(bind_attr(call, &op->attrs[at]));
    }
    return KILN_OK;
}
