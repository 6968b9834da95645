// Writes a pipeline in Graphviz's language, as its nodes stand after fusion.
#include "cli/commands.h"

#include <stdio.h>
#include <stdlib.h>

// Graphviz gives a meaning to backslashes, and to entities such as &amp;.
static void print_text(const char *text)
{
    for (; *text; text++) {
        if (*text == '&') {
            fputs("&amp;", stdout);
        } else {
            printf("%s%c", *text == '"' || *text == '\\' ? "\\" : "", *text);
        }
    }
}

static void print_vertex(char kind, uint32_t number, const char *style, const char *title,
                         const char *detail)
{
    printf("  %c%u [%s, label=\"", kind, number, style);
    print_text(title);
    printf("%s", *detail ? "\\n" : "");
    print_text(detail);
    printf("\"];\n");
}

static void print_node(const struct kiln_pipeline *pipeline, uint32_t at)
{
    static const char *const styles[KILN_NODE_KINDS] = {
        [KILN_NODE_BUILT_IN] = "shape=box",
        [KILN_NODE_OWN] = "shape=box",
        [KILN_NODE_VIEW] = "shape=box, style=dashed",
        [KILN_NODE_CONSTANT] = "shape=note",
        [KILN_NODE_EXTRA_OUTPUT] = "shape=box, style=dotted",
        [KILN_NODE_FAULT] = "shape=note, style=dotted",
        [KILN_NODE_LOOP] = "shape=box3d",
        [KILN_NODE_LOOP_RESULT] = "shape=box, style=dotted",
    };
    const struct kiln_node_record *node = &pipeline->nodes[at];
    const uint32_t value = pipeline->port_count[KILN_PORT_INPUT] + at;
    const char *type = kiln_type_name((kiln_type)node->type);
    char *detail = format_text("%s, %s", type ? type : "unknown", node->origin);
    print_vertex('v', value, styles[node->kind], node->label, detail);
    free(detail);
    for (uint32_t input = 0; input < node->item_count; input++) {
        printf("  v%u -> v%u;\n", kiln_node_input_number(pipeline, node, input), value);
    }
}

kiln_status print_graph(const kiln_bundle *bundle, const char *name)
{
    const struct kiln_pipeline_record *record = kiln_catalog_pipeline(&bundle->catalog, name);
    struct kiln_pipeline pipeline;
    if (!record) {
        return KILN_INVALID("%s has no pipeline \"%s\"; kiln inspect lists them", bundle->name,
                            name);
    }
    KILN_TRY(kiln_pipeline_open(&bundle->catalog, record, &pipeline));
    printf("digraph \"");
    print_text(record->name);
    printf("\" {\n");
    for (uint32_t at = 0; at < pipeline.port_count[KILN_PORT_INPUT]; at++) {
        print_vertex('v', at, "shape=oval", pipeline.ports[KILN_PORT_INPUT][at].spelling, "");
    }
    for (uint32_t at = 0; at < record->count[KILN_PART_NODES]; at++) {
        print_node(&pipeline, at);
    }
    for (uint32_t at = 0; at < pipeline.port_count[KILN_PORT_OUTPUT]; at++) {
        const struct kiln_port *output = &pipeline.ports[KILN_PORT_OUTPUT][at];
        print_vertex('o', at, "shape=oval", output->spelling, "");
        printf("  v%u -> o%u;\n", output->number, at);
    }
    printf("}\n");
    return KILN_OK;
}
