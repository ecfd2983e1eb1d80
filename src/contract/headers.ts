/** Names the project in which an operator calls a memory procedure. */
export const PROJECT_HEADER = "x-soda-project";

/**
 * The sign-in cookie counts only on a request that has this header. Another site's page cannot set it without a
 * preflight, and no preflight allows it, so such a page cannot act as the operator.
 */
export const DASHBOARD_HEADER = "x-soda-dashboard";
