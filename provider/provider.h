// An execution provider for ONNX Runtime. It runs the EPContext nodes that kiln-onnx writes: each
// is one pipeline of a bundle, and is called a part here.
#ifndef KILN_PROVIDER_H
#define KILN_PROVIDER_H

#include <kiln/kiln.h>
#include <onnxruntime_c_api.h>
#include <stdbool.h>

#define PROVIDER_NAME "KilnExecutionProvider"

// That of ONNX Runtime 1.23, the first with plug-ins that compile.
enum { API_VERSION = 23 };

extern const OrtApi *ort;

#define TRY(call)                                                                                  \
    do {                                                                                           \
        OrtStatus *const failed = (call);                                                          \
        if (failed) {                                                                              \
            return failed;                                                                         \
        }                                                                                          \
    } while (0)

// nodes.c

__attribute__((format(printf, 2, 3))) OrtStatus *fail(OrtErrorCode code, const char *format, ...);
OrtStatus *no_memory(void);

// Null for KILN_OK. Otherwise it has Kiln's last message.
OrtStatus *from_kiln(kiln_status status);

// The caller frees the bytes, even after a failure. A NUL follows them. An attribute that is absent
// is empty.
OrtStatus *read_bytes(const OrtNode *node, const char *name, char **bytes, size_t *size);
OrtStatus *read_text(const OrtNode *node, const char *name, char **text);

// An attribute that is absent is set.
OrtStatus *read_flag(const OrtNode *node, const char *name, bool *flag);

// bundles.c

// One bundle of a model, on its device.
struct loaded {
    struct loaded *next;
    char *name; // Each of its nodes has this as its `notes`.
    char *bytes;
    kiln_bundle *bundle;
    kiln_context *context;
};

// From the node that carries or names the bundle. `model` is the path of its file, or empty.
OrtStatus *bundle_load(struct loaded *loaded, const OrtNode *node, const char *model,
                       kiln_context_options options);

// Frees the whole list.
void bundles_free(struct loaded *loaded);

// part.c

// `fused` stands for the node at a run. It sets `made` even if it fails.
OrtStatus *part_create(kiln_context *context, const OrtNode *node, const OrtNode *fused,
                       OrtNodeComputeInfo **made);

// Null does nothing.
void part_free(OrtNodeComputeInfo *info);

// session.c

OrtStatus *session_create(const OrtSessionOptions *options, const OrtLogger *logger, OrtEp **made);
void session_free(OrtEp *provider);

#endif
