/* Fills in the FunctionStudy that `try` looks for. */
#ifndef TRY_FUNCTION_RUNTIME_OFFER_H
#define TRY_FUNCTION_RUNTIME_OFFER_H

void offer_study(void);

#endif
