import { OperatorsPage } from "@/dashboard/operators/operators-page";

export const metadata = { title: "Operators" };

export default OperatorsPage;
