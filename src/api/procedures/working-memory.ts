export const workingProcedures = {};
