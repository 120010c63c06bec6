// The service worker. It keeps the site's files, so that the page opens with no network.
//
// A new build is fetched in the background. It takes over once every tab of the old one has closed, so no page ever has
// files of both.

const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));
const { scope } = worker.registration;
// `write-site` fills in the two names in braces.
const CACHE = `teralife ${scope} {build}`;
const FILES = "{files}".split(" ").map((name) => scope + name);

worker.addEventListener("install", (event) => {
  const requests = FILES.map((address) => new Request(address, { cache: "no-cache" }));
  event.waitUntil(caches.open(CACHE).then((cache) => cache.addAll(requests)));
});

worker.addEventListener("activate", (event) => event.waitUntil(takeOver()));

async function takeOver() {
  const old = (await caches.keys()).filter((name) => name.startsWith(`teralife ${scope} `) && name !== CACHE);
  await Promise.all(old.map((name) => caches.delete(name)));
  await worker.clients.claim();
}

worker.addEventListener("fetch", (event) => {
  const { origin, pathname } = new URL(event.request.url);
  const address = origin + pathname === scope ? `${scope}index.html` : origin + pathname;
  if (FILES.includes(address)) event.respondWith(fromCache(address, event.request));
});

/** @type {(address: string, request: Request) => Promise<Response>} */
async function fromCache(address, request) {
  const kept = await caches.match(address, { cacheName: CACHE });
  if (!kept) return fetch(request);
  // Some hosts redirect index.html to its folder, and a browser refuses a redirected reply for a page.
  return kept.redirected ? new Response(kept.body, kept) : kept;
}
