// Owning handles for C++11. Each is move-only, destroys its object, and converts to the C handle,
// so the whole C API stays at hand: wrap a call in kiln::check to turn its failure into an Error.
#ifndef KILN_KILN_HPP
#define KILN_KILN_HPP

#include <kiln/kiln.h>

#include <initializer_list>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

namespace kiln
{

// what() is the message of kiln_last_error.
class Error : public std::runtime_error
{
public:
    Error(kiln_status status, const char *message) : std::runtime_error(message), status_(status)
    {
    }

    kiln_status status() const noexcept
    {
        return status_;
    }

private:
    kiln_status status_;
};

inline void check(kiln_status status)
{
    if (status != KILN_OK) {
        throw Error(status, kiln_last_error());
    }
}

inline kiln_desc desc(kiln_type type, std::initializer_list<int64_t> shape)
{
    return kiln_desc_make(type, static_cast<int32_t>(shape.size()), shape.begin());
}

// Null when default-constructed or moved from.
template <typename Object, kiln_status (*Destroy)(Object *)> class Handle
{
public:
    Handle() noexcept = default;

    // Takes ownership.
    explicit Handle(Object *object) noexcept : object_(object)
    {
    }

    Object *get() const noexcept
    {
        return object_.get();
    }

    operator Object *() const noexcept
    {
        return get();
    }

    // Gives ownership back to the caller.
    Object *release() noexcept
    {
        return object_.release();
    }

protected:
    // Calls a C function whose last argument receives a new object.
    template <typename Function, typename... Arguments>
    static Object *make(Function function, Arguments... arguments)
    {
        Object *object = nullptr;
        check(function(arguments..., &object));
        return object;
    }

private:
    struct Deleter {
        void operator()(Object *object) const noexcept
        {
            Destroy(object);
        }
    };

    std::unique_ptr<Object, Deleter> object_;
};

class Bundle : public Handle<kiln_bundle, kiln_bundle_destroy>
{
public:
    using Handle::Handle;

    static Bundle open(const char *path)
    {
        return Bundle(make(kiln_bundle_open, path));
    }

    // The bytes must outlive the bundle and every context that uses it.
    static Bundle open_memory(const void *bytes, size_t size)
    {
        return Bundle(make(kiln_bundle_open_memory, bytes, size));
    }
};

class Context : public Handle<kiln_context, kiln_context_destroy>
{
public:
    using Handle::Handle;

    static Context create(const kiln_context_options &options)
    {
        return Context(make(kiln_context_create, &options));
    }

    static Context open(const char *bundle_path)
    {
        return Context(make(kiln_context_open, bundle_path));
    }

    // The default queue, which the context owns.
    kiln_queue *queue() const
    {
        kiln_queue *result = nullptr;
        check(kiln_context_get_queue(get(), &result));
        return result;
    }

    // Throws unless the pipeline gives its stored answers.
    void check_answers(const char *pipeline = nullptr, const char *folder = nullptr) const
    {
        check(kiln_context_check_answers(get(), pipeline, folder));
    }

    // The op's output for these inputs.
    kiln_desc infer(const kiln_op &op, std::initializer_list<const kiln_desc *> inputs) const
    {
        kiln_desc result;
        check(
            kiln_context_infer(get(), &op, inputs.begin(), inputs.size(), &result, sizeof result));
        return result;
    }

    std::vector<kiln_desc> infer_multi(const kiln_op &op,
                                       std::initializer_list<const kiln_desc *> inputs,
                                       size_t output_count) const
    {
        std::vector<kiln_desc> results(output_count);
        check(kiln_context_infer_multi(get(), &op, inputs.begin(), inputs.size(), results.data(),
                                       output_count, sizeof(kiln_desc)));
        return results;
    }
};

class Event : public Handle<kiln_event, kiln_event_destroy>
{
public:
    using Handle::Handle;

    static Event record(kiln_queue *queue)
    {
        return Event(make(kiln_queue_record, queue));
    }

    void wait() const
    {
        check(kiln_event_wait(get()));
    }
};

class Queue : public Handle<kiln_queue, kiln_queue_destroy>
{
public:
    using Handle::Handle;

    static Queue create(kiln_context *context)
    {
        return Queue(make(kiln_queue_create, context));
    }

    void wait(kiln_event *event) const
    {
        check(kiln_queue_wait(get(), event));
    }

    void finish() const
    {
        check(kiln_queue_finish(get()));
    }
};

class Tensor : public Handle<kiln_tensor, kiln_tensor_destroy>
{
public:
    using Handle::Handle;

    static Tensor create(kiln_context *context, const kiln_desc &layout)
    {
        return Tensor(make(kiln_tensor_create, context, &layout));
    }

    static Tensor declare(kiln_context *context, const kiln_desc &layout)
    {
        return Tensor(make(kiln_tensor_declare, context, &layout));
    }

    void allocate() const
    {
        check(kiln_tensor_allocate(get()));
    }

    void import(const kiln_import &memory) const
    {
        check(kiln_tensor_import(get(), &memory));
    }

    void reimport(const kiln_import &memory) const
    {
        check(kiln_tensor_reimport(get(), &memory));
    }

    Tensor view(const kiln_desc &layout, int64_t offset) const
    {
        return Tensor(make(kiln_tensor_view, get(), &layout, offset));
    }

    Tensor slice(int32_t axis, int64_t start, int64_t count, int64_t step = 1) const
    {
        return Tensor(make(kiln_tensor_slice, get(), axis, start, count, step));
    }

    // `order` has an entry for each axis.
    Tensor transpose(std::initializer_list<int32_t> order) const
    {
        if (order.size() != static_cast<size_t>(desc().rank)) {
            throw Error(KILN_INVALID_ARGUMENT, "the order must name each of the tensor's axes");
        }
        return Tensor(make(kiln_tensor_transpose, get(), order.begin()));
    }

    Tensor reshape(std::initializer_list<int64_t> shape) const
    {
        return Tensor(
            make(kiln_tensor_reshape, get(), static_cast<int32_t>(shape.size()), shape.begin()));
    }

    Tensor broadcast(std::initializer_list<int64_t> shape) const
    {
        return Tensor(
            make(kiln_tensor_broadcast, get(), static_cast<int32_t>(shape.size()), shape.begin()));
    }

    Tensor windows(int32_t axis, int64_t size, int64_t step = 1) const
    {
        return Tensor(make(kiln_tensor_windows, get(), axis, size, step));
    }

    kiln_desc desc() const
    {
        kiln_desc result;
        check(kiln_tensor_get_desc(get(), &result, sizeof result));
        return result;
    }

    // The bytes of its storage.
    uint64_t size() const
    {
        uint64_t bytes = 0;
        check(kiln_tensor_get_size(get(), &bytes));
        return bytes;
    }

    template <typename T> void write(kiln_queue *queue, const std::vector<T> &elements) const
    {
        check(kiln_tensor_write(get(), queue, elements.data(), elements.size() * sizeof(T)));
    }

    // T must have the size of one element.
    template <typename T> std::vector<T> read(kiln_queue *queue) const
    {
        const kiln_desc layout = desc();
        size_t count = 1;
        for (int32_t axis = 0; axis < layout.rank; axis++) {
            count *= static_cast<size_t>(layout.shape[axis]);
        }
        std::vector<T> elements(count);
        check(kiln_tensor_read(get(), queue, elements.data(), count * sizeof(T)));
        return elements;
    }
};

// Keeps a tensor's storage mapped while it lives. The tensor and the queue must outlive it.
template <typename T> class Mapping
{
public:
    Mapping(kiln_tensor *tensor, kiln_queue *queue, kiln_access access = KILN_READ_WRITE)
        : storage_(map(tensor, queue, access), Unmapper{tensor, queue})
    {
    }

    // The start of the storage. With padding or strides, see kiln_tensor_get_layout.
    T *data() const noexcept
    {
        return storage_.get();
    }

    T &operator[](size_t index) const noexcept
    {
        return data()[index];
    }

private:
    struct Unmapper {
        kiln_tensor *tensor;
        kiln_queue *queue;

        void operator()(T *) const noexcept
        {
            kiln_tensor_unmap(tensor, queue);
        }
    };

    static T *map(kiln_tensor *tensor, kiln_queue *queue, kiln_access access)
    {
        void *storage = nullptr;
        check(kiln_tensor_map(tensor, queue, access, &storage));
        return static_cast<T *>(storage);
    }

    std::unique_ptr<T, Unmapper> storage_;
};

class Plan : public Handle<kiln_plan, kiln_plan_destroy>
{
public:
    using Handle::Handle;

    static Plan create(kiln_context *context, const kiln_op &op,
                       std::initializer_list<const kiln_desc *> inputs, const kiln_desc &output)
    {
        return Plan(make(kiln_plan_create, context, &op, inputs.begin(), inputs.size(), &output));
    }

    static Plan create_multi(kiln_context *context, const kiln_op &op,
                             std::initializer_list<const kiln_desc *> inputs,
                             std::initializer_list<const kiln_desc *> outputs)
    {
        return Plan(make(kiln_plan_create_multi, context, &op, inputs.begin(), inputs.size(),
                         outputs.begin(), outputs.size()));
    }

    void set_param(const char *name, kiln_scalar value) const
    {
        check(kiln_plan_set_param(get(), name, value));
    }

    void run(kiln_queue *queue, std::initializer_list<kiln_tensor *> inputs,
             kiln_tensor *output) const
    {
        check(kiln_plan_run(get(), queue, inputs.begin(), inputs.size(), output));
    }

    void run_multi(kiln_queue *queue, std::initializer_list<kiln_tensor *> inputs,
                   std::initializer_list<kiln_tensor *> outputs) const
    {
        check(kiln_plan_run_multi(get(), queue, inputs.begin(), inputs.size(), outputs.begin(),
                                  outputs.size()));
    }
};

class Runner : public Handle<kiln_runner, kiln_runner_destroy>
{
public:
    using Handle::Handle;

    static Runner create(kiln_context *context, const char *pipeline = nullptr,
                         const kiln_runner_options &options = kiln_runner_options_make())
    {
        return Runner(make(kiln_runner_create, context, pipeline, &options));
    }

    void run(std::initializer_list<kiln_input> inputs, std::initializer_list<kiln_attr> sizes = {},
             std::initializer_list<kiln_param> params = {}) const
    {
        check(kiln_runner_run_with(get(), inputs.begin(), inputs.size(), sizes.begin(),
                                   sizes.size(), params.begin(), params.size()));
    }

    // The runner owns it.
    kiln_tensor *tensor(const char *name = nullptr) const
    {
        kiln_tensor *result = nullptr;
        check(kiln_runner_get_tensor(get(), name, &result));
        return result;
    }

    kiln_output read(const char *name = nullptr) const
    {
        kiln_output result;
        check(kiln_runner_read(get(), name, &result, sizeof result));
        return result;
    }

    int64_t length() const
    {
        int64_t result = 0;
        check(kiln_runner_get_length(get(), &result));
        return result;
    }

    void reset() const
    {
        check(kiln_runner_reset(get()));
    }

    void rewind(int64_t length) const
    {
        check(kiln_runner_rewind(get(), length));
    }

    kiln_output read_state(const char *name) const
    {
        kiln_output result;
        check(kiln_runner_read_state(get(), name, &result, sizeof result));
        return result;
    }

    void write_state(std::initializer_list<kiln_input> values) const
    {
        check(kiln_runner_write_state(get(), values.begin(), values.size()));
    }

    std::vector<kiln_input_info> inputs() const
    {
        kiln_runner_info info;
        check(kiln_runner_get_info(get(), &info, sizeof info));
        std::vector<kiln_input_info> results(info.input_count);
        for (size_t at = 0; at < results.size(); at++) {
            check(kiln_runner_get_input(get(), at, &results[at], sizeof(kiln_input_info)));
        }
        return results;
    }

    // Null if there is no such key.
    const char *metadata(const char *key) const
    {
        const char *value = nullptr;
        check(kiln_runner_find_metadata(get(), key, &value));
        return value;
    }
};

class Trace : public Handle<kiln_trace, kiln_trace_destroy>
{
public:
    using Handle::Handle;

    static Trace run(kiln_plan *plan, kiln_queue *queue,
                     std::initializer_list<kiln_tensor *> inputs,
                     std::initializer_list<kiln_tensor *> outputs)
    {
        return Trace(make(kiln_plan_trace, plan, queue, inputs.begin(), inputs.size(),
                          outputs.begin(), outputs.size()));
    }

    std::string text(kiln_trace_format format = KILN_TRACE_TABLE) const
    {
        size_t length = 0;
        check(kiln_trace_get_text(get(), format, nullptr, 0, &length));
        std::vector<char> letters(length + 1);
        check(kiln_trace_get_text(get(), format, letters.data(), letters.size(), &length));
        return letters.data();
    }
};

inline void run(kiln_queue *queue, const kiln_op &op, std::initializer_list<kiln_tensor *> inputs,
                kiln_tensor *output)
{
    check(kiln_run(queue, &op, inputs.begin(), inputs.size(), output));
}

inline void run_multi(kiln_queue *queue, const kiln_op &op,
                      std::initializer_list<kiln_tensor *> inputs,
                      std::initializer_list<kiln_tensor *> outputs)
{
    check(
        kiln_run_multi(queue, &op, inputs.begin(), inputs.size(), outputs.begin(), outputs.size()));
}

} // namespace kiln

#endif
