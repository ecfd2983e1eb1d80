export const episodeProcedures = {};
