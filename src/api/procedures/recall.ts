export const recallProcedures = {};
