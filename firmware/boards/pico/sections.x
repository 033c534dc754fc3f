EXTERN(BOOT2)

SECTIONS {
    .boot2 ORIGIN(BOOT) : { KEEP(*(.boot2)); } > BOOT
} INSERT BEFORE .text;
