export const threadProcedures = {};
