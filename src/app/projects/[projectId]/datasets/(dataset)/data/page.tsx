import { TransferPage } from "@/dashboard/transfer/transfer-page";

export const metadata = { title: "Import and export" };

export default TransferPage;
