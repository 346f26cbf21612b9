// Leads from the server's plain addresses to the login's own, and keeps the part `live` up to date.
// The page also works without this.

// Unlike a cookie, this storage is for one port only.
const [home, known] = [document.querySelector('nav')?.dataset.home, localStorage.getItem('home')];
if (home) localStorage.setItem('home', home);
else if (known && location.hash.startsWith('#/')) location.replace(known + location.hash.slice(1));

const live = document.getElementById('live');
const state = document.getElementById('state');

/**
 * Puts `fresh` in the place of `old`, with what the person has typed and ticked there.
 * @param {Element} old
 * @param {Element} fresh
 */
function replace(old, fresh) {
  /** @param {HTMLInputElement} input */
  const key = input => (input.type === 'checkbox' ? `${input.name} ${input.value}` : input.name);
  const before = new Map([...old.querySelectorAll('input')].map(input => [key(input), input]));
  const focused = document.activeElement;
  old.replaceWith(fresh);
  for (const input of fresh.querySelectorAll('input')) {
    const earlier = before.get(key(input));
    // A call that comes while the person reads is not ticked for them.
    input.checked = earlier?.checked ?? false;
    if (earlier) input.value = earlier.value;
    if (earlier === focused) input.focus();
  }
}

/** @param {HTMLElement} shown */
async function refresh(shown) {
  const response = await fetch(location.href, { headers: { 'If-None-Match': shown.dataset.version ?? '' } });
  if (response.redirected) return location.reload();
  if (response.status === 304) return;
  const fresh = new DOMParser().parseFromString(await response.text(), 'text/html').getElementById('live');
  if (!fresh) throw new Error(response.statusText);
  const parts = new Map([...fresh.children].map(part => [part.id, part]));
  for (const old of Array.from(shown.children)) {
    const part = parts.get(old.id);
    parts.delete(old.id);
    if (!part) old.remove();
    else if (part.getAttribute('data-mark') !== old.getAttribute('data-mark')) replace(old, part);
  }
  // New runs go last, so that no button moves under the pointer.
  shown.append(...parts.values());
  shown.dataset.version = fresh.dataset.version;
}

/**
 * @param {HTMLElement} shown
 * @param {HTMLElement} note
 */
async function follow(shown, note) {
  note.textContent = await refresh(shown).then(
    () => '',
    () => 'The server does not answer, so this may be out of date.',
  );
  setTimeout(follow, 1000, shown, note);
}

if (live && state) setTimeout(follow, 1000, live, state);
