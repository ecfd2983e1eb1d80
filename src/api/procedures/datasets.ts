export const datasetProcedures = {};
