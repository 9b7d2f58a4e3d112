/* A stub notes its own number and goes on to the trampoline, which knows no prototypes. It saves
 * every register that can hold an argument, copies the top of the caller's stack, and afterwards
 * saves every register that can hold a result. So hidden arguments, such as the lengths of
 * Fortran's strings, get through.
 *
 * A library calls its own routines very often. Those calls are below a live frame on the stack, and
 * go straight to the real function. */
#include "interposer.h"

_Static_assert(offsetof(Frame, registers) == 8 && offsetof(Frame, stack) == 72 &&
                   offsetof(Frame, reals) == 80 && offsetof(Frame, results) == 208,
               "these offsets stand below");

#define TEXT_OF(number) #number
#define TEXT(number) TEXT_OF(number)

/* clang-format off */
__asm__(".set HOOKS, " TEXT(MAX_HOOKS) "\n"
        ".set FIRST_LIBRARY, " TEXT(FIRST_LIBRARY_HOOK) "\n"
        ".set FRAME, " TEXT(FRAME_BYTES) "\n"
        ".pushsection .text\n"
        ".globl watch_stubs\n"
        ".hidden watch_stubs\n"
#if defined(__x86_64__)
        ".macro stubs first, count, target\n"
        "  .set number, \\first\n"
        "  .rept \\count\n"
        "    mov $number, %r11d\n"
        "    .byte 0xE9; .long \\target - . - 4\n" /* a jump that is always five bytes long */
        "    .set number, number + 1\n"
        "  .endr\n"
        ".endm\n"
        "watch_stubs:\n"
        "  stubs 0, FIRST_LIBRARY, .Ltrampoline\n"
        "  stubs FIRST_LIBRARY, (HOOKS-FIRST_LIBRARY), .Lunless_nested\n"
        ".Lunless_nested:\n"
        "  .cfi_startproc\n"
        "  mov watch_outer@gottpoff(%rip), %r10; mov %fs:(%r10), %r10\n"
        "  cmp %rsp, %r10; jbe .Ltrampoline\n"
        "  cmp %r10, (%r10); jne .Ltrampoline\n"
        "  lea watch_hooks(%rip), %r10; shl $6, %r11; jmp *(%r10,%r11)\n"
        ".Ltrampoline:\n"
        "  push %rbp; .cfi_def_cfa_offset 16; .cfi_offset %rbp, -16\n"
        "  mov %rsp, %rbp; .cfi_def_cfa_register %rbp\n"
        "  sub $FRAME, %rsp\n"
        "  mov %rdi, 8(%rsp); mov %rsi, 16(%rsp); mov %rdx, 24(%rsp); mov %rcx, 32(%rsp)\n"
        "  mov %r8, 40(%rsp); mov %r9, 48(%rsp); mov %rax, 56(%rsp)\n"
        "  lea 16(%rbp), %rax; mov %rax, 72(%rsp)\n"
        "  .irp i, 0,1,2,3,4,5,6,7\n movups %xmm\\i, 80+16*\\i(%rsp)\n .endr\n"
        "  mov %rsp, %rdi; mov %r11d, %esi; call watch_enter\n"
        "  mov %rax, %r11; mov %rsp, %r10; shl $3, %rdx; sub %rdx, %rsp\n"
        "1:sub $16, %rdx; jb 2f\n"
        "  movups 16(%rbp,%rdx), %xmm0; movups %xmm0, (%rsp,%rdx); jmp 1b\n"
        "2:mov 8(%r10), %rdi; mov 16(%r10), %rsi; mov 24(%r10), %rdx; mov 32(%r10), %rcx\n"
        "  mov 40(%r10), %r8; mov 48(%r10), %r9; mov 56(%r10), %rax\n"
        "  .irp i, 0,1,2,3,4,5,6,7\n movups 80+16*\\i(%r10), %xmm\\i\n .endr\n"
        "  call *%r11\n"
        "  lea -FRAME(%rbp), %rsp\n"
        "  mov %rax, 208(%rsp); mov %rdx, 216(%rsp); movups %xmm0, 80(%rsp); movups %xmm1, 96(%rsp)\n"
        "  mov %rsp, %rdi; call watch_leave\n"
        "  mov 208(%rsp), %rax; mov 216(%rsp), %rdx; movups 80(%rsp), %xmm0; movups 96(%rsp), %xmm1\n"
        "  leave; .cfi_def_cfa %rsp, 8\n"
        "  ret\n"
#else
        ".macro stubs first, count, target\n"
        "  .set number, \\first\n"
        "  .rept \\count\n"
        "    movz w17, #number; b \\target\n"
        "    .set number, number + 1\n"
        "  .endr\n"
        ".endm\n"
        ".balign 4\n"
        "watch_stubs:\n"
        "  stubs 0, FIRST_LIBRARY, .Ltrampoline\n"
        "  stubs FIRST_LIBRARY, (HOOKS-FIRST_LIBRARY), .Lunless_nested\n"
        ".Lunless_nested:\n"
        "  .cfi_startproc\n"
        "  mrs x9, tpidr_el0; adrp x16, :gottprel:watch_outer\n"
        "  ldr x16, [x16, #:gottprel_lo12:watch_outer]; ldr x16, [x9, x16]\n"
        "  mov x9, sp; cmp x16, x9; b.ls .Ltrampoline\n"
        "  ldr x9, [x16]; cmp x9, x16; b.ne .Ltrampoline\n"
        "  adrp x16, watch_hooks; add x16, x16, #:lo12:watch_hooks\n"
        "  add x16, x16, x17, lsl #6; ldr x16, [x16]; br x16\n"
        ".Ltrampoline:\n"
        "  stp x29, x30, [sp, #-16]!; .cfi_def_cfa_offset 16; .cfi_offset x29, -16; .cfi_offset x30, -8\n"
        "  mov x29, sp; .cfi_def_cfa_register x29\n"
        "  sub sp, sp, #FRAME\n"
        "  stp x0, x1, [sp, #8]; stp x2, x3, [sp, #24]; stp x4, x5, [sp, #40]; stp x6, x7, [sp, #56]\n"
        "  add x9, x29, #16; str x9, [sp, #72]\n"
        "  stp q0, q1, [sp, #80]; stp q2, q3, [sp, #112]; stp q4, q5, [sp, #144]; stp q6, q7, [sp, #176]\n"
        "  mov x0, sp; mov w1, w17; bl watch_enter\n"
        "  mov x16, x0; mov x10, sp; lsl x1, x1, #3; sub sp, sp, x1; add x9, x29, #16\n"
        "1:subs x1, x1, #16; b.lo 2f\n"
        "  ldr q0, [x9, x1]; str q0, [sp, x1]; b 1b\n"
        "2:ldp x0, x1, [x10, #8]; ldp x2, x3, [x10, #24]; ldp x4, x5, [x10, #40]; ldp x6, x7, [x10, #56]\n"
        "  ldp q0, q1, [x10, #80]; ldp q2, q3, [x10, #112]; ldp q4, q5, [x10, #144]; ldp q6, q7, [x10, #176]\n"
        "  blr x16\n"
        "  sub sp, x29, #FRAME\n"
        "  stp x0, x1, [sp, #208]; stp q0, q1, [sp, #80]\n"
        "  mov x0, sp; bl watch_leave\n"
        "  ldp x0, x1, [sp, #208]; ldp q0, q1, [sp, #80]\n"
        "  mov sp, x29; ldp x29, x30, [sp], #16; .cfi_def_cfa sp, 0; .cfi_restore x29; .cfi_restore x30\n"
        "  ret\n"
#endif
        "  .cfi_endproc\n"
        ".popsection\n");
/* clang-format on */
