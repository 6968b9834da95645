// Statuses, and the attributes of nodes.
#include "provider.h"

#include <stdarg.h>
#include <stdio.h>

OrtStatus *fail(OrtErrorCode code, const char *format, ...)
{
    char message[4096] = "Kiln: ";
    const size_t start = strlen(message);
    va_list arguments;
    va_start(arguments, format);
    // NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): it is started on the line above.
    vsnprintf(message + start, sizeof message - start, format, arguments);
    va_end(arguments);
    return ort->CreateStatus(code, message);
}

OrtStatus *no_memory(void)
{
    return fail(ORT_FAIL, "out of memory");
}

// Never ORT_EP_FAIL, on which Python's sessions try the CPU's provider and hide the message.
OrtStatus *from_kiln(kiln_status status)
{
    const bool is_input = status == KILN_INVALID_ARGUMENT || status == KILN_BAD_DATA;
    return status == KILN_OK
               ? NULL
               : fail(is_input ? ORT_INVALID_ARGUMENT : ORT_FAIL, "%s", kiln_last_error());
}

// Some releases fail for an attribute that is absent, and others give null.
static const OrtOpAttr *find_attribute(const OrtNode *node, const char *name)
{
    const OrtOpAttr *attribute = NULL;
    ort->ReleaseStatus(ort->Node_GetAttributeByName(node, name, &attribute));
    return attribute;
}

OrtStatus *read_bytes(const OrtNode *node, const char *name, char **bytes, size_t *size)
{
    const OrtOpAttr *attribute = find_attribute(node, name);
    *size = 0;
    if (attribute) {
        // With no room it fails, but tells the size.
        ort->ReleaseStatus(ort->ReadOpAttr(attribute, ORT_OP_ATTR_STRING, NULL, 0, size));
    }
    *bytes = calloc(*size + 1, 1);
    if (!*bytes) {
        return no_memory();
    }
    return *size ? ort->ReadOpAttr(attribute, ORT_OP_ATTR_STRING, *bytes, *size, size) : NULL;
}

OrtStatus *read_text(const OrtNode *node, const char *name, char **text)
{
    size_t size = 0;
    return read_bytes(node, name, text, &size);
}

OrtStatus *read_flag(const OrtNode *node, const char *name, bool *flag)
{
    const OrtOpAttr *attribute = find_attribute(node, name);
    int64_t value = 1;
    size_t size = 0;
    TRY(attribute ? ort->ReadOpAttr(attribute, ORT_OP_ATTR_INT, &value, sizeof value, &size)
                  : NULL);
    *flag = value != 0;
    return NULL;
}
