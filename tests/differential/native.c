/* A stand-in for `fuelcell batch` around the patched engine alone, for AddressSanitizer to watch.
   Each line of the input gets a runtime of its own, and freeing that asserts that nothing leaked. */

#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "quickjs.h"

/* A prime, so that collections do not fall in step with a loop. */
enum { BLOCKS_PER_COLLECTION = 1009 };

static const char HOST[] =
    "const report = { console: [] }, immediates = [];"
    "const console = { log: text => report.console.push({ text }) };"
    "const setImmediate = callback => immediates.push(callback);"
    "const fail = error => report.error = { code: 'THROWN', message: String(error) };";

static JSRuntime *runtime;

static void *allocate(void *opaque, size_t size)
{
    static unsigned blocks;
    if (runtime && ++blocks % BLOCKS_PER_COLLECTION == 0)
        JS_SetGCThreshold(runtime, 0);
    return malloc(size);
}

static void *allocate_zeroed(void *opaque, size_t count, size_t size) { return calloc(count, size); }
static void release(void *opaque, void *block) { free(block); }
static void *resize(void *opaque, void *block, size_t size) { return realloc(block, size); }
static size_t size_of(const void *block) { return malloc_usable_size((void *)block); }

static JSValue evaluate(JSContext *context, const char *source)
{
    JSValue value = JS_Eval(context, source, strlen(source), "script", JS_EVAL_TYPE_GLOBAL);
    if (JS_IsException(value)) {
        fprintf(stderr, "%s\n", JS_ToCString(context, JS_GetException(context)));
        exit(1);
    }
    return value;
}

static void run(const char *request)
{
    static const JSMallocFunctions heap = { allocate_zeroed, allocate, release, resize, size_of };
    runtime = JS_NewRuntime2(&heap, NULL);
    JSContext *context = JS_NewContext(runtime);
    JSValue global = JS_GetGlobalObject(context);
    JS_SetPropertyStr(context, global, "request", JS_ParseJSON(context, request, strlen(request), "request"));
    JS_FreeValue(context, global);
    JS_FreeValue(context, evaluate(context, HOST));

    JSValue source = evaluate(context, "`(async () => {${request.code}})().catch(fail)`");
    const char *text = JS_ToCString(context, source);
    JS_FreeValue(context, evaluate(context, text));
    JS_FreeCString(context, text);
    JS_FreeValue(context, source);
    do {
        for (JSContext *of_job; JS_ExecutePendingJob(runtime, &of_job) > 0;)
            ;
        JS_RunGC(runtime);
    } while (JS_ToBool(context, evaluate(context, "immediates.splice(0).map(run => run()).length")));

    JSValue report = evaluate(context, "JSON.stringify(report)");
    text = JS_ToCString(context, report);
    char *line = strdup(text);
    JS_FreeCString(context, text);
    JS_FreeValue(context, report);
    JS_FreeContext(context);
    JS_FreeRuntime(runtime);
    runtime = NULL;
    /* The report comes last, so that a leak is laid to the script that made it. */
    puts(line);
    fflush(stdout);
    free(line);
}

int main(void)
{
    char *line = NULL;
    for (size_t capacity = 0; getline(&line, &capacity, stdin) > 0;)
        run(line);
    free(line);
}
