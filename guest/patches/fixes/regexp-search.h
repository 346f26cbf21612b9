/* Does the work of the loop that leads a pattern which is not sticky. */
static int lre_search(REExecContext *s, uint8_t **capture, const uint8_t *bc_buf, const uint8_t *cptr)
{
    const uint8_t *pc = bc_buf + RE_HEADER_LEN;
    const REChoice *search = (const REChoice *)(pc + 1 + get_u32(pc + 1)), *run = NULL;
    const uint8_t *end = s->cbuf_end, *first = pc += 5 + 1 + 5, *start;
    uint64_t low = search->starts[0].ascii[0], high = search->starts[0].ascii[1];
    bool has_one_start = s->cbuf_type == 0 && !search->starts[0].has_others &&
                         __builtin_popcountll(low) + __builtin_popcountll(high) == 1;
    uint32_t c;

    while (*first == REOP_save_start)
        first += 2;
    if (*first == REOP_line_start)
        return lre_exec_backtrack(s, capture, pc, cptr);
    /* A leading `x+` or `x*` that fails would fail alike from the rest of its run. */
    if (!(lre_get_flags(bc_buf) & RE_FLAG_BACK_REFERENCE)) {
        const uint8_t *loop = re_takes_char(*first) ? first + re_op_len(first) : first;
        if (*loop == REOP_choice) {
            run = (const REChoice *)(loop + 1 + get_u32(loop + 1));
            if (run->loop != 0 || (loop != first && loop + 1 + run->offsets[0] != first))
                run = NULL;
        }
    }
    for (;;) {
        if (has_one_start)
            start = memchr(cptr, low ? ctz64(low) : 64 + ctz64(high), end - cptr) ?: end;
        else
            start = re_skip(&search->forced, cptr, end, s->cbuf_type);
        if (re_can_start(&search->starts[0], start, end, s->cbuf_type)) {
            int ret = lre_exec_backtrack(s, capture, pc, start);
            if (ret)
                return ret;
            for (int i = 0; i < s->capture_count * 2; i++)
                capture[i] = NULL;
        }
        if (start == end)
            return 0;
        cptr = run ? re_skip(&run->starts[0], start, end, s->cbuf_type) : start;
        if (cptr == start)
            GET_CHAR(c, cptr, end, s->cbuf_type);
    }
}
