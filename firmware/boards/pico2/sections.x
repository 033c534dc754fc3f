EXTERN(IMAGE_DEF)

/* The boot ROM looks for this block in the first 4 KiB. */
SECTIONS {
    .start_block : ALIGN(4) { KEEP(*(.start_block)); } > FLASH
} INSERT AFTER .vector_table;

_stext = ALIGN(ADDR(.start_block) + SIZEOF(.start_block), MAX(8, ALIGNOF(.text)));
