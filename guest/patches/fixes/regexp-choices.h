/* Works out, for each split of a compiled pattern, which characters each branch can start with.
   The matcher then keeps a way back only where both can. */

#ifdef __wasm__
#include <wasm_simd128.h>
#endif

/* How much of its stack the matcher searches for an earlier save. Each takes two elements. */
#define RE_RECENT_SAVES 64

/* Exact for ASCII. `has_others` is false only if no other character is in it. A character's low
   half picks its byte of `ascii`, and its high half the bit, so that SIMD can look up 16 at once. */
typedef struct __attribute__((packed)) {
    uint64_t ascii[2];
    bool has_others;
    bool has_end; /* the end of the text */
} RECharSet;

/* In the second half of a set: \n and \r, and all from \t to \r. */
#define RE_NEW_LINES 0x010000010000ull
#define RE_SPACES    0x010101010100ull

/* The operand of REOP_repeat leads to one of these: a class of ASCII, taken greedily. */
typedef struct __attribute__((packed)) {
    RECharSet set;
    bool gives_back; /* whether what follows could start with a character of the set */
    uint32_t min, max;
    int32_t next; /* from the operand */
} RERepeat;

/* The operand of REOP_choice leads to one of these, after the pattern's code. */
typedef struct __attribute__((packed)) {
    int32_t offsets[2]; /* of the branches, in the order that they are tried, from the operand */
    RECharSet starts[2];
    int8_t loop;      /* the branch that takes one character and comes back, or -1 */
    RECharSet forced; /* what that loop can take with no way back */
} REChoice;

/* What every match has. It follows the choice of the loop that leads a pattern which is not sticky. */
typedef struct __attribute__((packed)) {
    RECharSet chars[3]; /* its first characters */
    uint8_t mark;       /* some punctuation, or 0 */
} REOutline;

static inline bool re_has_ascii(const RECharSet *set, uint32_t c)
{
    return ((const uint8_t *)set)[c & 15] >> (c >> 4) & 1;
}

static inline __attribute__((always_inline))
bool re_can_start(const RECharSet *set, const uint8_t *cptr, const uint8_t *end, int cbuf_type)
{
    if (cptr == end)
        return set->has_end;
    uint32_t c = cbuf_type ? get_u16(cptr) : *cptr;
    return c < 128 ? re_has_ascii(set, c) : set->has_others;
}

/* A bit for each of the next 16 characters that is in the set, and in `others` for each that is not
   ASCII. In wasm this reads past the end, which is harmless there: see src/bytes.rs. */
static inline __attribute__((always_inline))
uint32_t re_members(const RECharSet *set, uint32_t *others, const uint8_t *cptr, const uint8_t *end, int shift)
{
#ifdef __wasm__
    v128_t chars = wasm_v128_load(cptr), most = wasm_u16x8_splat(255), columns = wasm_u64x2_const(0x8040201008040201, 0);
    if (shift)
        chars = wasm_u8x16_narrow_i16x8(wasm_u16x8_min(chars, most), wasm_u16x8_min(wasm_v128_load(cptr + 16), most));
    v128_t hits = wasm_i8x16_swizzle(wasm_v128_load(set), chars & wasm_u8x16_splat(15)) &
                  wasm_i8x16_swizzle(columns, wasm_u8x16_shr(chars, 4));
    *others = wasm_i8x16_bitmask(chars);
    return wasm_i8x16_bitmask(wasm_i8x16_eq(hits, (v128_t){})) ^ 0xffff;
#else
    uint32_t members = *others = 0;
    for (int i = 0; i < 16 && cptr + (i << shift) < end; i++) {
        uint32_t c = shift ? get_u16(cptr + 2 * i) : cptr[i];
        *(c < 128 ? &members : others) |= (c >= 128 || re_has_ascii(set, c)) << i;
    }
    return members;
#endif
}

/* Skips the ASCII characters that are in the set. */
static inline __attribute__((always_inline))
const uint8_t *re_skip(const RECharSet *set, const uint8_t *cptr, const uint8_t *end, int cbuf_type)
{
    for (int shift = cbuf_type != 0;; cptr += 16 << shift) {
        uint32_t others, count = ctz32(~re_members(set, &others, cptr, end, shift));
        if (count < 16 || end - cptr <= 16 << shift)
            return cptr + min_uint32(count << shift, end - cptr);
    }
}

static int re_op_len(const uint8_t *pc)
{
    int len = reopcode_info[*pc].size;

    if (*pc >= REOP_range && *pc <= REOP_range32_i)
        return len + get_u16(pc + 1) * (*pc >= REOP_range32 ? 8 : 4);
    return *pc >= REOP_back_reference && *pc <= REOP_backward_back_reference_i ? len + pc[1] : len;
}

/* Where an instruction that ends with an offset jumps to. */
static const uint8_t *re_target(const uint8_t *pc)
{
    pc += reopcode_info[*pc].size;
    return pc + get_i32(pc - 4);
}

static bool re_takes_char(int op)
{
    return (op >= REOP_char && op <= REOP_not_space) || (op >= REOP_range && op <= REOP_range32_i);
}

static void re_add_chars(RECharSet *set, uint32_t low, uint32_t high)
{
    for (uint32_t c = low; c <= high && c < 128;) {
        uint32_t count = min_uint32(high, c | 7) + 1 - c;
        set->ascii[c >> 3 & 1] |= 0x0101010101010101ull >> 8 * (8 - count) << (8 * (c & 7) + (c >> 4));
        c += count;
    }
    set->has_others |= high >= 128;
}

/* The characters that an instruction takes. */
static RECharSet re_chars_of(const REParseState *s, const uint8_t *pc)
{
    RECharSet set = {}, capitals = {};

    switch (*pc) {
    case REOP_any: return (RECharSet){ { ~0ull, ~0ull }, true };
    case REOP_dot: return (RECharSet){ { ~0ull, ~RE_NEW_LINES }, true };
    case REOP_space: return (RECharSet){ { 4, RE_SPACES }, true };
    case REOP_not_space: return (RECharSet){ { ~4ull, ~RE_SPACES }, true };
    case REOP_char: case REOP_char_i: re_add_chars(&set, get_u16(pc + 1), get_u16(pc + 1)); break;
    case REOP_char32: case REOP_char32_i: re_add_chars(&set, get_u32(pc + 1), get_u32(pc + 1)); break;
    default:
        for (int i = 0; i < get_u16(pc + 1) && !set.has_others; i++) {
            if (*pc >= REOP_range32)
                re_add_chars(&set, get_u32(pc + 3 + 8 * i), get_u32(pc + 7 + 8 * i));
            else
                re_add_chars(&set, get_u16(pc + 3 + 4 * i), get_u16(pc + 5 + 4 * i));
        }
    }
    if (*pc == REOP_char_i || *pc == REOP_char32_i || *pc == REOP_range_i || *pc == REOP_range32_i) {
        /* The pattern holds letters in one case. With `u`, two other characters fold to ASCII. */
        re_add_chars(&capitals, 'A', 'Z');
        for (int i = 0; i < 2; i++) { /* a small letter lies two bits above its capital */
            uint64_t letters = set.ascii[i] >> (s->is_unicode ? 2 : 0) & capitals.ascii[i];
            set.ascii[i] = (set.ascii[i] & ~(capitals.ascii[i] * 5)) | letters * 5;
        }
        set.has_others |= s->is_unicode;
    }
    return set;
}

/* Adds the characters that the code at `pc` may meet, once it has taken `taken` others. */
static void re_add_starts(const REParseState *s, const uint8_t *pc, int taken, RECharSet *set, int *steps_left)
{
    RECharSet own = { { ~0ull, ~0ull }, true, true };

    while (--*steps_left > 0) {
        switch (*pc) {
        case REOP_split_goto_first: case REOP_split_next_first:
        case REOP_loop ... REOP_loop_check_adv_split_next_first:
            re_add_starts(s, re_target(pc), taken, set, steps_left);
            /* fall through */
        case REOP_save_start ... REOP_save_reset: case REOP_line_start: case REOP_line_start_m:
        case REOP_set_i32 ... REOP_not_word_boundary_i: case REOP_set_char_pos: case REOP_check_advance:
            pc += reopcode_info[*pc].size;
            continue;
        case REOP_goto: case REOP_lookahead: case REOP_negative_lookahead:
            pc = re_target(pc);
            continue;
        case REOP_line_end: own = (RECharSet){ .has_end = true }; break;
        case REOP_line_end_m:
            if (!taken)
                own = (RECharSet){ { 0, RE_NEW_LINES }, true, true };
            break;
        default:
            if (re_takes_char(*pc) && taken-- > 0) {
                pc += re_op_len(pc);
                continue;
            }
            if (re_takes_char(*pc))
                own = re_chars_of(s, pc);
        }
        break;
    }
    *set = (RECharSet){ { set->ascii[0] | own.ascii[0], set->ascii[1] | own.ascii[1] },
                        set->has_others || own.has_others, set->has_end || own.has_end };
}

static REOutline re_study_outline(const REParseState *s, const uint8_t *pc)
{
    REOutline outline = {};

    for (int i = 0, steps_left; i < countof(outline.chars); i++) {
        re_add_starts(s, pc, i, &outline.chars[i], (steps_left = 1024, &steps_left));
        if (outline.chars[i].has_end)
            outline.chars[i] = (RECharSet){ { ~0ull, ~0ull }, true, true };
    }
    /* The mark is the first punctuation that no jump from before it passes by. */
    for (const uint8_t *joined = pc; !outline.mark && *pc != REOP_match && *pc != REOP_switch; pc += re_op_len(pc)) {
        uint32_t c = *pc == REOP_char || *pc == REOP_char_i ? get_u16(pc + 1) : 0;
        if (pc >= joined && c > ' ' && c < 128 && !lre_is_word_byte(c))
            outline.mark = c;
        if (((*pc >= REOP_goto && *pc <= REOP_split_next_first) || *pc == REOP_lookahead ||
             *pc == REOP_negative_lookahead) && re_target(pc) > joined)
            joined = re_target(pc);
    }
    return outline;
}

static REChoice re_study_split(const REParseState *s, const uint8_t *pc)
{
    const uint8_t *branches[2];
    REChoice choice = { .loop = -1 };

    branches[*pc == REOP_split_next_first] = re_target(pc);
    branches[*pc == REOP_split_goto_first] = pc + 5;
    for (int i = 0; i < 2; i++) {
        const uint8_t *next = branches[i] + re_op_len(branches[i]);
        int steps_left = 256;
        choice.offsets[i] = branches[i] - (pc + 1);
        re_add_starts(s, branches[i], 0, &choice.starts[i], &steps_left);
        if (re_takes_char(*branches[i]) && (*next == REOP_goto ? re_target(next) : next) == pc)
            choice.loop = i;
    }
    while (*branches[1] == REOP_save_end)
        branches[1] += 2;
    for (int i = 0; i < 2 && choice.loop >= 0; i++) {
        /* A greedy loop that ends the pattern never gives a character back. */
        uint64_t contested = *branches[1] == REOP_match ? 0 : choice.starts[!choice.loop].ascii[i];
        choice.forced.ascii[i] = choice.starts[choice.loop].ascii[i] & ~contested;
    }
    return choice;
}

/* Finds the likes of `[a-f]`, `\d+`, `\d{4}` and `\d{1,3}` at `pc`. */
static bool re_study_repeat(const REParseState *s, const uint8_t *pc, RERepeat *repeat)
{
    const uint8_t *class = *pc == REOP_set_i32 ? pc + 6 : pc, *next = class + re_op_len(class);
    RECharSet follows = {};
    int steps_left = 256;

    if (!re_takes_char(*class) || (class == pc && *pc < REOP_range))
        return false;
    *repeat = (RERepeat){ re_chars_of(s, class), .min = 1, .max = 1 };
    if (class != pc) {
        if ((*next != REOP_loop && *next != REOP_loop_split_goto_first) || re_target(next) != class)
            return false;
        repeat->max = get_u32(pc + 2);
        /* With no minimum, a split before it has the way past. */
        repeat->min = max_uint32(repeat->max - (*next == REOP_loop ? 0 : get_u32(next + 2)), 1);
    } else if (*next == REOP_split_goto_first && re_target(next) == pc) {
        repeat->max = INT32_MAX;
    }
    if (class != pc || repeat->max > 1)
        next += re_op_len(next);
    repeat->next = next - (pc + 1);
    if (repeat->min < repeat->max)
        re_add_starts(s, next, 0, &follows, &steps_left);
    repeat->gives_back = (follows.ascii[0] & repeat->set.ascii[0]) | (follows.ascii[1] & repeat->set.ascii[1]);
    return !repeat->set.has_others;
}

/* Turns splits into choices, and classes into repeats. All are studied first, as a study reads the others. */
static int re_study(REParseState *s)
{
    DynBuf *code = &s->byte_code;
    size_t end = code->size, record = end;
    RERepeat repeat;

    for (size_t at = RE_HEADER_LEN; at < end; at += re_op_len(code->buf + at)) {
        if (code->buf[at] == REOP_split_goto_first || code->buf[at] == REOP_split_next_first) {
            REChoice choice = re_study_split(s, code->buf + at);
            dbuf_put_u32(code, at);
            dbuf_put(code, &choice, sizeof(choice));
            if (at == RE_HEADER_LEN) {
                REOutline outline = re_study_outline(s, re_target(code->buf + at));
                dbuf_put(code, &outline, sizeof(outline));
            }
        } else if (re_study_repeat(s, code->buf + at, &repeat)) {
            dbuf_put_u32(code, at);
            dbuf_put(code, &repeat, sizeof(repeat));
        }
        if (dbuf_error(code))
            return re_parse_out_of_memory(s);
    }
    while (record < code->size) {
        uint8_t *pc = code->buf + get_u32(code->buf + record);
        *pc = *pc == REOP_split_goto_first || *pc == REOP_split_next_first ? REOP_choice : REOP_repeat;
        put_u32(pc + 1, code->buf + (record += 4) - (pc + 1));
        record += *pc == REOP_choice ? sizeof(REChoice) : sizeof(RERepeat);
        record += *pc == REOP_choice && pc == code->buf + RE_HEADER_LEN ? sizeof(REOutline) : 0;
    }
    return 0;
}
