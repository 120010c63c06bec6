// The one script that a page needs for <tera-life>. It works in a plain script tag, and in one of type "module".

import(document.currentScript instanceof HTMLScriptElement ? new URL("player.js", document.currentScript.src).href : "./player.js");
