/* The first place from `cptr` on whose characters fit the outline, or the end. */
static inline __attribute__((always_inline))
const uint8_t *re_find_start(const REOutline *outline, const uint8_t *cptr, const uint8_t *end, int shift)
{
    for (;; cptr += 16 << shift) {
        uint32_t fits = 0xffff, passed = 0, others;
#pragma unroll
        for (int i = 0; i < countof(outline->chars); i++) {
            uint32_t members = re_members(&outline->chars[i], &others, cptr + (i << shift), end, shift);
            /* Another character may be a pair of surrogates, and so hides where the next ones lie. */
            passed |= fits & others & -outline->chars[i].has_others;
            fits &= members | -outline->chars[i].has_end;
        }
        if ((fits |= passed) || end - cptr <= 16 << shift)
            return cptr + min_uint32(ctz32(fits | 1 << 16) << shift, end - cptr);
    }
}

/* Does the work of the loop that leads a pattern which is not sticky. */
static int lre_search(REExecContext *s, uint8_t **capture, const uint8_t *bc_buf, const uint8_t *cptr)
{
    const uint8_t *pc = bc_buf + RE_HEADER_LEN;
    const REOutline *outline = (const REOutline *)(pc + 1 + get_u32(pc + 1) + sizeof(REChoice));
    const uint8_t *end = s->cbuf_end, *first = pc += 5 + 1 + 5, *start;
    const RECharSet *run = NULL;
    uint32_t c;

    while (*first == REOP_save_start)
        first += 2;
    if (*first == REOP_line_start)
        return lre_exec_backtrack(s, capture, pc, cptr);
    if (outline->mark && !memchr(cptr, outline->mark, end - cptr))
        return 0;
    /* A leading `x+` or `x*` that fails would fail alike from the rest of its run. */
    if (!(lre_get_flags(bc_buf) & RE_FLAG_BACK_REFERENCE)) {
        const uint8_t *loop = re_takes_char(*first) ? first + re_op_len(first) : first;
        const void *record = loop + 1 + (*loop == REOP_choice || *loop == REOP_repeat ? get_u32(loop + 1) : 0);
        const REChoice *choice = record;
        if (*first == REOP_repeat && ((const RERepeat *)record)->max == INT32_MAX)
            run = &((const RERepeat *)record)->set;
        else if (*loop == REOP_choice && choice->loop == 0 && (loop == first || loop + 1 + choice->offsets[0] == first))
            run = &choice->starts[0];
    }
    for (;;) {
        start = s->cbuf_type ? re_find_start(outline, cptr, end, 1) : re_find_start(outline, cptr, end, 0);
        if (start < end || outline->chars[0].has_end) {
            int ret = lre_exec_backtrack(s, capture, pc, start);
            if (ret)
                return ret;
#pragma clang loop unroll(disable) vectorize(disable)
            for (int i = 2; i < s->capture_count * 2; i++)
                *(uint8_t *volatile *)&capture[i] = NULL; /* and no call of memset */
        }
        if (start == end)
            return 0;
        cptr = run ? re_skip(run, start, end, s->cbuf_type) : start;
        if (cptr == start)
            GET_CHAR(c, cptr, end, s->cbuf_type);
    }
}
