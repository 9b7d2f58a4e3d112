/* Each hook has a stub, which loads the hook's number and jumps to the trampoline. The trampoline
 * knows no prototypes. It saves every register that can hold an argument, copies the top of the
 * caller's stack, and afterwards saves every register that can hold a result. So hidden arguments,
 * such as the lengths of Fortran's strings, get through.
 *
 * A library calls its own routines very often, so those nested calls skip the trampoline. */
#include "interposer.h"

#define HOOK_SHIFT 6
#define REGISTERS_OFFSET 8
#define STACK_OFFSET 72
#define REALS_OFFSET 80
#define RESULTS_OFFSET 208
_Static_assert(HOOK_BYTES == 1 << HOOK_SHIFT && offsetof(Frame, registers) == REGISTERS_OFFSET &&
                   offsetof(Frame, stack) == STACK_OFFSET &&
                   offsetof(Frame, reals) == REALS_OFFSET &&
                   offsetof(Frame, results) == RESULTS_OFFSET,
               "the assembly agrees with the structs");

#define STRINGIFY(number) #number
#define CONSTANT(name, number) ".set " #name ", " STRINGIFY(number) "\n"

/* clang-format off */
__asm__(
    CONSTANT(HOOKS, MAX_HOOKS)
    CONSTANT(FIRST_LIBRARY, FIRST_LIBRARY_HOOK)
    CONSTANT(LOG2_HOOK_BYTES, HOOK_SHIFT)
    CONSTANT(FRAME, FRAME_BYTES)
    CONSTANT(REGISTERS, REGISTERS_OFFSET)
    CONSTANT(STACK, STACK_OFFSET)
    CONSTANT(REALS, REALS_OFFSET)
    CONSTANT(RESULTS, RESULTS_OFFSET)
    ".pushsection .text\n"
    ".globl watch_stubs\n"
    ".hidden watch_stubs\n"
    ".macro stubs first, count, target\n"
    "  .set number, \\first\n"
    "  .rept \\count\n"
    "    stub \\target\n"
    "    .set number, number + 1\n"
    "  .endr\n"
    ".endm\n"

#if defined(__x86_64__)
    ".macro stub target\n"
    "  mov $number, %r11d\n"
    "  .byte 0xE9\n" /* a jmp that is always five bytes long, so that all stubs are one size */
    "  .long \\target - . - 4\n"
    ".endm\n"
    "watch_stubs:\n"
    "  stubs 0, FIRST_LIBRARY, .Ltrampoline\n"
    "  stubs FIRST_LIBRARY, (HOOKS-FIRST_LIBRARY), .Lunless_nested\n"

    /* If watch_outer is a live frame further up the stack, jump to the real function. */
    ".Lunless_nested:\n"
    "  .cfi_startproc\n"
    "  mov watch_outer@gottpoff(%rip), %r10\n"
    "  mov %fs:(%r10), %r10\n"
    "  cmp %rsp, %r10\n"
    "  jbe .Ltrampoline\n"
    "  cmp %r10, (%r10)\n" /* Frame.self */
    "  jne .Ltrampoline\n"
    "  lea watch_hooks(%rip), %r10\n"
    "  shl $LOG2_HOOK_BYTES, %r11\n"
    "  jmp *(%r10,%r11)\n" /* Hook.real */

    /* Make a Frame, and save the arguments in it. */
    ".Ltrampoline:\n"
    "  push %rbp\n"
    "  .cfi_def_cfa_offset 16\n"
    "  .cfi_offset %rbp, -16\n"
    "  mov %rsp, %rbp\n"
    "  .cfi_def_cfa_register %rbp\n"
    "  sub $FRAME, %rsp\n"
    "  mov %rdi, REGISTERS+0(%rsp)\n"
    "  mov %rsi, REGISTERS+8(%rsp)\n"
    "  mov %rdx, REGISTERS+16(%rsp)\n"
    "  mov %rcx, REGISTERS+24(%rsp)\n"
    "  mov %r8, REGISTERS+32(%rsp)\n"
    "  mov %r9, REGISTERS+40(%rsp)\n"
    "  mov %rax, REGISTERS+48(%rsp)\n" /* a variadic call's count of vector registers */
    "  lea 16(%rbp), %rax\n" /* the caller's stack arguments */
    "  mov %rax, STACK(%rsp)\n"
    "  .irp i, 0,1,2,3,4,5,6,7\n"
    "    movups %xmm\\i, REALS+16*\\i(%rsp)\n"
    "  .endr\n"

    /* watch_enter(frame, hook) returns the function in rax, and its stack words in rdx. */
    "  mov %rsp, %rdi\n"
    "  mov %r11d, %esi\n"
    "  call watch_enter\n"
    "  mov %rax, %r11\n"
    "  mov %rsp, %r10\n"

    /* Copy those words below the frame, two at a time. */
    "  shl $3, %rdx\n"
    "  sub %rdx, %rsp\n"
    ".Lcopy:\n"
    "  sub $16, %rdx\n"
    "  jb .Lcall\n"
    "  movups 16(%rbp,%rdx), %xmm0\n"
    "  movups %xmm0, (%rsp,%rdx)\n"
    "  jmp .Lcopy\n"

    /* Restore the arguments, and call the function. */
    ".Lcall:\n"
    "  mov REGISTERS+0(%r10), %rdi\n"
    "  mov REGISTERS+8(%r10), %rsi\n"
    "  mov REGISTERS+16(%r10), %rdx\n"
    "  mov REGISTERS+24(%r10), %rcx\n"
    "  mov REGISTERS+32(%r10), %r8\n"
    "  mov REGISTERS+40(%r10), %r9\n"
    "  mov REGISTERS+48(%r10), %rax\n"
    "  .irp i, 0,1,2,3,4,5,6,7\n"
    "    movups REALS+16*\\i(%r10), %xmm\\i\n"
    "  .endr\n"
    "  call *%r11\n"

    /* Keep its results across watch_leave(frame), and return them. */
    "  lea -FRAME(%rbp), %rsp\n"
    "  mov %rax, RESULTS(%rsp)\n"
    "  mov %rdx, RESULTS+8(%rsp)\n"
    "  movups %xmm0, REALS(%rsp)\n"
    "  movups %xmm1, REALS+16(%rsp)\n"
    "  mov %rsp, %rdi\n"
    "  call watch_leave\n"
    "  mov RESULTS(%rsp), %rax\n"
    "  mov RESULTS+8(%rsp), %rdx\n"
    "  movups REALS(%rsp), %xmm0\n"
    "  movups REALS+16(%rsp), %xmm1\n"
    "  leave\n"
    "  .cfi_def_cfa %rsp, 8\n"
    "  ret\n"

#else /* AArch64: the same steps */
    ".macro stub target\n"
    "  movz w17, #number\n"
    "  b \\target\n"
    ".endm\n"
    ".balign 4\n"
    "watch_stubs:\n"
    "  stubs 0, FIRST_LIBRARY, .Ltrampoline\n"
    "  stubs FIRST_LIBRARY, (HOOKS-FIRST_LIBRARY), .Lunless_nested\n"

    /* If watch_outer is a live frame further up the stack, jump to the real function. */
    ".Lunless_nested:\n"
    "  .cfi_startproc\n"
    "  mrs x9, tpidr_el0\n"
    "  adrp x16, :gottprel:watch_outer\n"
    "  ldr x16, [x16, #:gottprel_lo12:watch_outer]\n"
    "  ldr x16, [x9, x16]\n"
    "  mov x9, sp\n"
    "  cmp x16, x9\n"
    "  b.ls .Ltrampoline\n"
    "  ldr x9, [x16]\n" /* Frame.self */
    "  cmp x9, x16\n"
    "  b.ne .Ltrampoline\n"
    "  adrp x16, watch_hooks\n"
    "  add x16, x16, #:lo12:watch_hooks\n"
    "  add x16, x16, x17, lsl #LOG2_HOOK_BYTES\n"
    "  ldr x16, [x16]\n" /* Hook.real */
    "  br x16\n"

    /* Make a Frame, and save the arguments in it. */
    ".Ltrampoline:\n"
    "  stp x29, x30, [sp, #-16]!\n"
    "  .cfi_def_cfa_offset 16\n"
    "  .cfi_offset x29, -16\n"
    "  .cfi_offset x30, -8\n"
    "  mov x29, sp\n"
    "  .cfi_def_cfa_register x29\n"
    "  sub sp, sp, #FRAME\n"
    "  stp x0, x1, [sp, #REGISTERS+0]\n"
    "  stp x2, x3, [sp, #REGISTERS+16]\n"
    "  stp x4, x5, [sp, #REGISTERS+32]\n"
    "  stp x6, x7, [sp, #REGISTERS+48]\n"
    "  add x9, x29, #16\n" /* the caller's stack arguments */
    "  str x9, [sp, #STACK]\n"
    "  stp q0, q1, [sp, #REALS+0]\n"
    "  stp q2, q3, [sp, #REALS+32]\n"
    "  stp q4, q5, [sp, #REALS+64]\n"
    "  stp q6, q7, [sp, #REALS+96]\n"

    /* watch_enter(frame, hook) returns the function in x0, and its stack words in x1. */
    "  mov x0, sp\n"
    "  mov w1, w17\n"
    "  bl watch_enter\n"
    "  mov x16, x0\n"
    "  mov x10, sp\n"

    /* Copy those words below the frame, two at a time. */
    "  lsl x1, x1, #3\n"
    "  sub sp, sp, x1\n"
    "  add x9, x29, #16\n"
    ".Lcopy:\n"
    "  subs x1, x1, #16\n"
    "  b.lo .Lcall\n"
    "  ldr q0, [x9, x1]\n"
    "  str q0, [sp, x1]\n"
    "  b .Lcopy\n"

    /* Restore the arguments, and call the function. */
    ".Lcall:\n"
    "  ldp x0, x1, [x10, #REGISTERS+0]\n"
    "  ldp x2, x3, [x10, #REGISTERS+16]\n"
    "  ldp x4, x5, [x10, #REGISTERS+32]\n"
    "  ldp x6, x7, [x10, #REGISTERS+48]\n"
    "  ldp q0, q1, [x10, #REALS+0]\n"
    "  ldp q2, q3, [x10, #REALS+32]\n"
    "  ldp q4, q5, [x10, #REALS+64]\n"
    "  ldp q6, q7, [x10, #REALS+96]\n"
    "  blr x16\n"

    /* Keep its results across watch_leave(frame), and return them. */
    "  sub sp, x29, #FRAME\n"
    "  stp x0, x1, [sp, #RESULTS]\n"
    "  stp q0, q1, [sp, #REALS]\n"
    "  mov x0, sp\n"
    "  bl watch_leave\n"
    "  ldp x0, x1, [sp, #RESULTS]\n"
    "  ldp q0, q1, [sp, #REALS]\n"
    "  mov sp, x29\n"
    "  ldp x29, x30, [sp], #16\n"
    "  .cfi_def_cfa sp, 0\n"
    "  .cfi_restore x29\n"
    "  .cfi_restore x30\n"
    "  ret\n"
#endif
    "  .cfi_endproc\n"
    ".popsection\n");
/* clang-format on */
