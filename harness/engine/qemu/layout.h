/* Numbers that the host and the guests' C and assembly agree on. */
#ifndef QEMU_LAYOUT_H
#define QEMU_LAYOUT_H

/* A kernel sees physical address 0 here. */
#define KERNBASE 0xFFFFFFFF80000000

/* Physical: two unused words, the metadata, the end of it all, the entry. */
#define STUB_PARAMETERS 0x1FF000

/* A site of kind k becomes INT (SITE_VECTOR + k); processors reserve these. */
#define SITE_VECTOR 22
#define SITE_GATES 8

#define DOORBELL_PORT 0xE9
#define GUEST_MAX_CPUS 16 /* each has an HPET comparator */

/* An instruction takes 2^ICOUNT_SHIFT nanoseconds. */
#define ICOUNT_SHIFT 0

/* Records of the metadata that FreeBSD's loader(8) hands to a kernel. */
#define MODINFO_NAME 0x1
#define MODINFO_TYPE 0x2
#define MODINFO_ADDR 0x3
#define MODINFO_SIZE 0x4
#define MODINFO_ELFHDR 0x8002
#define MODINFO_SSYM 0x8003
#define MODINFO_ESYM 0x8004
#define MODINFO_DYNAMIC 0x8005
#define MODINFO_ENVP 0x8006
#define MODINFO_HOWTO 0x8007
#define MODINFO_KERNEND 0x8008
#define MODINFO_SHDR 0x8009
#define MODINFO_SMAP 0x9001
#define MODINFO_MODULEP 0x9006

#endif
