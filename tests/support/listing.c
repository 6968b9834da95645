#include "support/listing.h"

#include "engines/tests.h"
#include "support/fixture.h"

#include <cJSON.h>
#include <stdio.h>
#include <stdlib.h>

static const cJSON *member(const cJSON *object, const char *name)
{
    const cJSON *value = cJSON_GetObjectItemCaseSensitive(object, name);
    cr_assert(value, "the listing lacks \"%s\"", name);
    return value;
}

static void copy_name(char *name, const cJSON *text)
{
    cr_assert(cJSON_IsString(text) && strlen(text->valuestring) < MAX_NAME_BYTES);
    snprintf(name, MAX_NAME_BYTES, "%s", text->valuestring);
}

static kiln_type type_from(const cJSON *text)
{
    const kiln_type type = kiln_type_from_name(cJSON_GetStringValue(text));
    cr_assert(type != KILN_NO_TYPE, "the listing names an unknown type");
    return type;
}

static void add_signatures(listing *list, const cJSON *op)
{
    for (const cJSON *item = member(op, "signatures")->child; item; item = item->next) {
        cr_assert(list->signature_count < MAX_LISTED);
        signature *entry = &list->signatures[list->signature_count++];
        copy_name(entry->op, member(op, "name"));
        cr_assert(engine_of(entry->op), "%s has no reference", entry->op);
        entry->output = type_from(member(item, "output"));
        for (const cJSON *input = member(item, "inputs")->child; input; input = input->next) {
            cr_assert(entry->input_count < KILN_MAX_INPUTS);
            entry->inputs[entry->input_count++] = type_from(input);
        }
    }
}

static void add_kernels(listing *list, const cJSON *target)
{
    for (const cJSON *item = member(target, "kernels")->child; item; item = item->next) {
        // Released bundles hold kernels of this retired strategy, which no plan launches.
        if (strcmp(cJSON_GetStringValue(member(item, "strategy")), "softmax.columns") == 0) {
            continue;
        }
        cr_assert(list->kernel_count < MAX_LISTED);
        listed_kernel *entry = &list->kernels[list->kernel_count++];
        copy_name(entry->name, member(item, "name"));
        copy_name(entry->strategy, member(item, "strategy"));
    }
}

static void add_file(listing *list, const char *path)
{
    size_t size = 0;
    char *text = read_file(path, &size);
    cJSON *root = cJSON_Parse(text);
    free(text);
    cr_assert(root, "%s is not JSON", path);
    for (const cJSON *op = member(root, "ops")->child; op; op = op->next) {
        add_signatures(list, op);
    }
    for (const cJSON *target = member(root, "targets")->child; target; target = target->next) {
        add_kernels(list, target);
    }
    cJSON_Delete(root);
}

const listing *bundle_listing(void)
{
    static listing list;
    if (list.kernel_count == 0) {
        const path_list files = setting_listings();
        for (size_t i = 0; i < files.count; i++) {
            add_file(&list, files.paths[i]);
        }
        cr_assert(list.signature_count > 0 && list.kernel_count > 0, "the listing is empty");
    }
    return &list;
}
