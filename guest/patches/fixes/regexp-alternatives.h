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

/* Adds the cases to the hash table, given their offsets. */
static void re_hash_cases(RESwitch *table, const uint8_t *end)
{
    for (uint32_t i = 0; i < table->count; i++) {
        RECase *own = &table->cases[i];
        const uint8_t *pc = (uint8_t *)(own + 1) + own->offset;
        int length = 0;
        for (; pc < end && length < 31; pc += reopcode_info[*pc].size) {
            if (*pc == (table->ignore_case ? REOP_char_i : REOP_char)) {
                own->hash = re_hash_char(own->hash, get_u16(pc + 1));
                length++;
            } else if (*pc != REOP_save_start && *pc != REOP_word_boundary && *pc != REOP_word_boundary_i) {
                break;
            }
        }
        table->lengths |= 1u << length;
        own->next = table->cases[own->hash % table->count].bucket;
        table->cases[own->hash % table->count].bucket = i + 1;
    }
}

/* Puts splits or a switch before the alternatives at `start`. Each but the first follows a goto,
   whose operand is for now the place of the operand before it. The last is at `last_goto`. */
static int re_join_alternatives(REParseState *s, int start, uint32_t count, uint32_t last_goto)
{
    bool is_switch = count >= 16;
    size_t size = is_switch ? sizeof(RESwitch) + count * sizeof(RECase) : 5 * (count - 1);

    if (dbuf_error(&s->byte_code) || dbuf_insert(&s->byte_code, start, size))
        return re_parse_out_of_memory(s);
    uint8_t *split = s->byte_code.buf + start, *end = s->byte_code.buf + s->byte_code.size;
    RESwitch *table = (RESwitch *)split;
    for (uint32_t i = count; i-- > 0;) {
        uint8_t *code = s->byte_code.buf + size + (i ? last_goto + 4 : start);
        if (i > 0) {
            last_goto = get_u32(code - 4);
            put_u32(code - 4, end - code);
        }
        if (is_switch) {
            table->cases[i] = (RECase){ REOP_case, .offset = code - (uint8_t *)&table->cases[i + 1] };
        } else if (i > 0) {
            *split = REOP_split_next_first;
            split += 5;
            put_u32(split - 4, code - split);
        }
    }
    if (is_switch) {
        *table = (RESwitch){ REOP_switch, s->ignore_case, count };
        re_hash_cases(table, end);
    }
    return 0;
}
