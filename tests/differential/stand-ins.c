/* Plain forms of what the engine takes from the guest's Rust, which is written for wasm. */

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

bool units_fit_bytes(const uint16_t *units, size_t len)
{
    while (len > 0 && units[len - 1] <= 0xff)
        len--;
    return len == 0;
}

void units_to_bytes(uint8_t *to, const uint16_t *units, size_t len)
{
    for (size_t at = 0; at < len; at++)
        to[at] = units[at];
}

void units_from_bytes(uint16_t *to, const uint8_t *bytes, size_t len)
{
    for (size_t at = 0; at < len; at++)
        to[at] = bytes[at];
}

size_t units_find(const uint16_t *units, size_t len, uint32_t unit)
{
    size_t at = 0;
    while (at < len && units[at] != unit)
        at++;
    return at;
}

/* These two leave every number to the engine. */
const char *js_read_short_decimal(const char *text, double *number) { return NULL; }
int js_write_short_decimal(char text[24], double number, int decimals) { return 0; }
