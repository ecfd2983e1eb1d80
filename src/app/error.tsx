"use client";

import { ErrorPage } from "@/dashboard/shell/dead-ends";

export default ErrorPage;
