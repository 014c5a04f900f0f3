/** Serve `dist` to this machine alone. PORT chooses the port. */

import { createServer } from "node:http";
import { join } from "node:path";
import sirv from "sirv";
import { WEB } from "./sources";

const port = Number(process.env.PORT ?? 8020);
const server = createServer(sirv(join(WEB, "dist"), { dev: true, etag: true }));
server.on("error", ({ message }) => {
  console.error(`${message}. Set PORT to choose another port.`);
  process.exit(1);
});
server.listen(port, "127.0.0.1", () => {
  const { port } = server.address() as { port: number };
  console.log(`The page is at http://127.0.0.1:${port}/`);
});
