/* Indexes many alternatives by the literal text that each starts with. */

/* REOP_switch is followed by one REOP_case for each alternative, and those are its hash table. */
typedef struct __attribute__((packed)) {
    uint8_t op;
    uint32_t bucket; /* the number, from 1, of the last case whose hash leads here */
    uint32_t next;   /* the number of the case before this one in its bucket */
    uint32_t hash;
    uint32_t offset; /* of the alternative, from the end of the case */
} RECase;

typedef struct __attribute__((packed)) {
    uint8_t op;
    bool ignore_case;
    uint32_t count;
    uint32_t lengths; /* a bit for each length of text that some case has */
    RECase cases[];
} RESwitch;

_Static_assert(sizeof(RECase) == 17 && sizeof(RESwitch) == 10, "as in libregexp-opcode.h");

static inline uint32_t re_hash_char(uint32_t hash, uint32_t c)
{
    return hash32(hash + c + 1);
}

/* The code at `start` is a split for each alternative but the first, the last one's first, and
   then the alternatives, with a goto between each two. */
static int re_index_alternatives(REParseState *s, int start, uint32_t count)
{
    size_t size = sizeof(RESwitch) + count * sizeof(RECase);

    if (dbuf_insert(&s->byte_code, start, size))
        return re_parse_out_of_memory(s);
    RESwitch *table = memset(s->byte_code.buf + start, 0, size);
    uint8_t *splits = s->byte_code.buf + start + size, *end = s->byte_code.buf + s->byte_code.size;
    *table = (RESwitch){ REOP_switch, s->ignore_case, count };
    for (uint32_t i = 0; i < count; i++) {
        uint8_t *split = splits + 5 * (count - 1 - i), *pc = i ? split + 5 + get_u32(split + 1) : split;
        RECase *own = &table->cases[i];
        int length = 0;
        own->op = REOP_case;
        own->offset = pc - (uint8_t *)(own + 1);
        if (i > 0)
            put_u32(pc - 4, end - pc); /* it went to the next goto */
        for (; pc < end && length < 31; pc += reopcode_info[*pc].size) {
            if (*pc == (s->ignore_case ? REOP_char_i : REOP_char)) {
                own->hash = re_hash_char(own->hash, get_u16(pc + 1));
                length++;
            } else if (*pc != REOP_save_start && *pc != REOP_word_boundary && *pc != REOP_word_boundary_i) {
                break;
            }
        }
        table->lengths |= 1u << length;
        own->next = table->cases[own->hash % count].bucket;
        table->cases[own->hash % count].bucket = i + 1;
    }
    memset(splits, REOP_invalid, 5 * (count - 1));
    return 0;
}
