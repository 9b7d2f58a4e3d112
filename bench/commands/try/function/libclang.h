/* The part of libclang's stable C interface that reads a function's signature. It is loaded from
 * the LLVM that has been found, so breakeven needs neither its library nor its headers to build. */
#ifndef TRY_FUNCTION_LIBCLANG_H
#define TRY_FUNCTION_LIBCLANG_H

#include "commands/try/program/build/llvm.h"

/* These and the numbers below are those of clang-c/Index.h. */
typedef struct {
    int kind, extra;
    const void *data[3];
} Cursor;
typedef struct {
    int kind;
    void *data[2];
} ClangType;
typedef struct {
    const void *data;
    unsigned flags;
} ClangString;
typedef struct {
    const void *data[2];
    unsigned number;
} Location;
typedef struct {
    const void *data[2];
    unsigned start, end;
} Range;

enum {
    CURSOR_UNION = 3,
    CURSOR_FUNCTION = 8,
    CURSOR_VARIABLE = 9,
    CURSOR_PARAMETER = 10,
    CURSOR_IMPLICIT_CAST = 100,
    CURSOR_REFERENCE = 101,
    CURSOR_UNARY_OPERATOR = 112,
    CURSOR_BINARY_OPERATOR = 114,
    CURSOR_COMPOUND_ASSIGNMENT = 115,
    CURSOR_FOR = 209
};
enum {
    TYPE_VOID = 2,
    TYPE_BOOL = 3,
    TYPE_FIRST_UNSIGNED = 4,
    TYPE_LAST_UNSIGNED = 11,
    TYPE_FIRST_SIGNED = 13,
    TYPE_LAST_SIGNED = 19,
    TYPE_FLOAT = 21,
    TYPE_DOUBLE = 22,
    TYPE_COMPLEX = 100,
    TYPE_POINTER = 101,
    TYPE_RECORD = 105,
    TYPE_ENUM = 106,
    TYPE_CONSTANT_ARRAY = 112,
    TYPE_INCOMPLETE_ARRAY = 114,
    TYPE_VARIABLE_ARRAY = 115
};
enum {
    OPERATOR_ADD = 6,
    OPERATOR_ASSIGN = 22,
    OPERATOR_ADD_ASSIGN = 26,
    OPERATOR_SUBTRACT_ASSIGN = 27
};
enum { VISIT_NO_MORE, VISIT_SIBLINGS, VISIT_CHILDREN };

typedef int CursorVisitor(Cursor cursor, Cursor parent, void *context);
typedef int FieldVisitor(Cursor field, void *context);

#define LIBCLANG_FUNCTIONS(F)                                                                      \
    F(void *, createIndex, int, int)                                                               \
    F(void *, parseTranslationUnit, void *, const char *, const char *const *, int, void *,        \
      unsigned, unsigned)                                                                          \
    F(Cursor, getTranslationUnitCursor, void *)                                                    \
    F(void *, getFile, void *, const char *)                                                       \
    F(unsigned, visitChildren, Cursor, CursorVisitor *, void *)                                    \
    F(const char *, getCString, ClangString)                                                       \
    F(ClangString, getCursorSpelling, Cursor)                                                      \
    F(Cursor, getCursorReferenced, Cursor)                                                         \
    F(unsigned, isCursorDefinition, Cursor)                                                        \
    F(int, getCursorBinaryOperatorKind, Cursor)                                                    \
    F(int, Cursor_hasVarDeclGlobalStorage, Cursor)                                                 \
    F(int, Cursor_hasVarDeclExternalStorage, Cursor)                                               \
    F(int, Cursor_getNumArguments, Cursor)                                                         \
    F(Cursor, Cursor_getArgument, Cursor, unsigned)                                                \
    F(unsigned, Cursor_isBitField, Cursor)                                                         \
    F(long long, Cursor_getOffsetOfField, Cursor)                                                  \
    F(Range, getCursorExtent, Cursor)                                                              \
    F(Location, getCursorLocation, Cursor)                                                         \
    F(Location, getRangeStart, Range)                                                              \
    F(Location, getRangeEnd, Range)                                                                \
    F(Location, getLocationForOffset, void *, void *, unsigned)                                    \
    F(int, Location_isInSystemHeader, Location)                                                    \
    F(void, getFileLocation, Location, void **, unsigned *, unsigned *, unsigned *)                \
    F(void, getPresumedLocation, Location, ClangString *, unsigned *, unsigned *)                  \
    F(ClangType, getCursorType, Cursor)                                                            \
    F(ClangType, getCursorResultType, Cursor)                                                      \
    F(ClangType, getCanonicalType, ClangType)                                                      \
    F(ClangType, getArrayElementType, ClangType)                                                   \
    F(ClangType, getPointeeType, ClangType)                                                        \
    F(ClangType, getEnumDeclIntegerType, Cursor)                                                   \
    F(Cursor, getTypeDeclaration, ClangType)                                                       \
    F(ClangString, getTypeSpelling, ClangType)                                                     \
    F(long long, getArraySize, ClangType)                                                          \
    F(long long, Type_getSizeOf, ClangType)                                                        \
    F(unsigned, isConstQualifiedType, ClangType)                                                   \
    F(unsigned, Type_visitFields, ClangType, FieldVisitor *, void *)

typedef struct {
/* NOLINTNEXTLINE(bugprone-macro-parentheses) */
#define DECLARE(Result, name, ...) Result (*name)(__VA_ARGS__);
    LIBCLANG_FUNCTIONS(DECLARE)
#undef DECLARE
} Libclang;
extern Libclang clang;

/* A preprocessed file. Only the process that builds reads one, so it is never freed. */
typedef struct {
    const char *text;
    void *unit, *file;
} ParsedFile;

bool libclang_parse(const Llvm *llvm, const char *path, ParsedFile *parsed, Error *error);

const char *name_of_cursor(Cursor cursor);
/* Offsets in the text. */
size_t start_of(Cursor cursor);
size_t end_of(Cursor cursor);
/* Where the text at an offset came from: "heat.c:12", and 12. */
const char *place_at(const ParsedFile *parsed, size_t offset);
unsigned line_at(const ParsedFile *parsed, size_t offset);
bool is_array_type(ClangType type);
bool is_users_own(Cursor cursor);

/* Always false. The status is that of a mistake in the user's file. */
#define FAIL_AT(parsed, offset, error, ...)                                                        \
    (error_set(error, EXIT_USAGE, __VA_ARGS__), FAIL_WITHIN(error, "%s", place_at(parsed, offset)))

#endif
