// The map of an event, drawn on a canvas from the library's own data. Street tiles lie under it only if the page names them.
"use strict";
{
  /** @typedef {[number, number]} Pair Latitude and longitude, or else x and y. */
  /** @typedef {{ name: string | null, at: Pair, tag?: string, isVisited?: boolean, rings?: Pair[][] }} Place */
  /** @typedef {{ id: string, name: string, at: Pair }} Stop */
  /** @typedef {{ stops: Stop[], route: Pair[], places: Place[], towns: Place[], land: Pair[][], tracks?: Pair[][] }} Data */
  /** @typedef {{ left: number, top: number, right: number, bottom: number }} Box */

  const TILE = 256;
  const EQUATOR_METRES = 40_075_000;
  const [FURTHEST, NEAREST] = [1, 19];
  /** Places are named from this zoom inward, and a single stop is shown at the other. */
  const [STREETS, ONE_STOP] = [12.5, 15.5];
  /** The coast may be off by a kilometre, so from this zoom inward the sea grows paler. */
  const COASTS = 11;
  const PIN_RADIUS = 11;
  /** The room that a name keeps free around it. */
  const ELBOW = 26;

  /**
   * Web Mercator, in which the world is a square of side 1.
   * @param {Pair} position
   * @param {number} meridian Longitudes are taken as near to this one as they can be, so that a route may cross the date line.
   * @returns {Pair}
   */
  const project = ([latitude, longitude], meridian) => [
    longitude / 360 + 0.5 + Math.round((meridian - longitude) / 360),
    0.5 - Math.asinh(Math.tan((Math.max(-85, Math.min(85, latitude)) * Math.PI) / 180)) / (2 * Math.PI),
  ];

  /** @param {string} tag An OpenStreetMap tag. */
  const ground = (tag) => (/water$|=(bay|lake|reservoir)/.test(tag) ? "--water" : /^(natural|landuse|leisure|boundary)=/.test(tag) ? "--green" : "--built");

  /**
   * The points without the few that lie far from the rest, as the airport at home does.
   * @param {Pair[]} points
   */
  const bulk = (points) => {
    /** @param {number[]} values @param {number} share */
    const quantile = (values, share) => [...values].sort((a, b) => a - b)[Math.floor(values.length * share)];
    const [x, y] = [0, 1].map((axis) => quantile(points.map((point) => point[axis]), 0.5));
    const distances = points.map((point) => Math.hypot(point[0] - x, point[1] - y));
    const reach = 6 * quantile(distances, 0.85);
    return points.filter((_, index) => distances[index] <= reach);
  };

  class RouteMap {
    /** @type {Pair} */
    centre = [0.5, 0.5];
    zoom = FURTHEST;
    /** The stop whose event the pointer is on. */
    lit = "";
    /** @type {{ stops: Stop[], at: Pair }[]} Stops that are too close to tell apart share a pin. */
    pins = [];
    /** @type {Box[]} The room that pins and names have taken. */
    taken = [];
    /** @type {Map<string, HTMLImageElement>} */
    tiles = new Map();
    isDue = false;

    /**
     * @param {HTMLCanvasElement} canvas
     * @param {Data} data
     * @param {string} tileAddress
     */
    constructor(canvas, data, tileAddress) {
      const meridian = (data.stops[0]?.at ?? data.route[0])[1];
      /** @param {Pair} position */
      const flat = (position) => project(position, meridian);
      /** @param {Place} place */
      const flatPlace = (place) => ({ ...place, at: flat(place.at), rings: place.rings?.map((ring) => ring.map(flat)) });
      this.canvas = canvas;
      this.pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
      this.style = getComputedStyle(canvas);
      this.tileAddress = tileAddress;
      this.stops = data.stops.map((stop) => ({ ...stop, at: flat(stop.at) }));
      this.route = data.route.map(flat);
      this.points = [...this.stops.map((stop) => stop.at), ...this.route];
      this.places = data.places.map(flatPlace);
      this.towns = data.towns.map(flatPlace);
      this.land = data.land.map((ring) => ring.map((corner) => project(corner, corner[1])));
      this.tracks = (data.tracks ?? []).map((line) => line.map(flat));
    }

    get scale() {
      return TILE * 2 ** this.zoom;
    }

    get metresPerPixel() {
      return EQUATOR_METRES / this.scale / Math.cosh((0.5 - this.centre[1]) * 2 * Math.PI);
    }

    /** @param {Pair} point @returns {Pair} */
    onScreen([x, y]) {
      const { clientWidth, clientHeight } = this.canvas;
      return [(x - this.centre[0]) * this.scale + clientWidth / 2, (y - this.centre[1]) * this.scale + clientHeight / 2];
    }

    /** @param {Pair[]} points */
    fit(points = this.points) {
      const sides = [this.canvas.clientWidth, this.canvas.clientHeight].map((room, axis) => {
        const values = points.map((point) => point[axis]);
        const [low, high] = [Math.min(...values), Math.max(...values)];
        return { middle: (low + high) / 2, zoom: Math.log2(Math.max(room - 110, 50) / TILE / (high - low)) };
      });
      this.centre = [sides[0].middle, sides[1].middle];
      this.zoom = Math.max(FURTHEST, Math.min(sides[0].zoom, sides[1].zoom, ONE_STOP));
      this.redraw();
    }

    /** @param {number} x @param {number} y */
    pan(x, y) {
      this.centre = [this.centre[0] + x / this.scale, Math.max(0, Math.min(1, this.centre[1] + y / this.scale))];
      this.redraw();
    }

    /** Zooms, and keeps still the point that lies this far from the middle. @param {number} steps */
    magnify(steps, x = 0, y = 0) {
      this.pan(x, y);
      this.zoom = Math.max(FURTHEST, Math.min(NEAREST, this.zoom + steps));
      this.pan(-x, -y);
    }

    redraw() {
      if (!this.isDue) requestAnimationFrame(() => this.draw());
      this.isDue = true;
    }

    /** @param {string} name */
    colour(name) {
      return this.style.getPropertyValue(name);
    }

    draw() {
      const { canvas, pen } = this;
      this.isDue = false;
      // The buttons lie over the top right corner.
      this.taken = [{ left: canvas.clientWidth - 50, top: 0, right: canvas.clientWidth, bottom: 125 }];
      [canvas.width, canvas.height] = [canvas.clientWidth * devicePixelRatio, canvas.clientHeight * devicePixelRatio];
      pen.scale(devicePixelRatio, devicePixelRatio);
      [pen.lineJoin, pen.lineCap, pen.textBaseline] = ["round", "round", "middle"];
      // Where a tile is late or fails, the ground shows.
      this.drawGround();
      const hasTiles = Boolean(this.tileAddress) && this.drawTiles();
      this.trace(this.tracks);
      [pen.strokeStyle, pen.lineWidth] = [this.colour("--track"), 3];
      pen.stroke();
      this.trace([this.route]);
      [pen.strokeStyle, pen.lineWidth, pen.globalAlpha] = [this.colour("--accent"), this.tracks.length > 0 ? 1 : 2.5, 0.6];
      pen.stroke();
      pen.globalAlpha = 1;
      for (const point of this.route) this.dot(this.onScreen(point), 2, "--accent");
      this.drawScale();
      this.drawPins();
      // The towns that were visited lie under their pins, and are named before anything else.
      for (const town of this.towns.filter(({ isVisited }) => isVisited && !hasTiles)) {
        [6, 18, 30].some((gap) => this.name(town.name, this.onScreen(town.at), gap, "700 13px", "--text"));
      }
      this.namePins();
      if (hasTiles) return;
      for (const town of this.towns.filter(({ isVisited }) => !isVisited)) this.name(town.name, this.onScreen(town.at), 6, "12px", "--quiet");
      if (this.zoom >= STREETS) for (const place of this.places) this.name(place.name, this.onScreen(place.at), 6, "11px", "--quiet");
    }

    /** Whether there was any tile to draw. */
    drawTiles() {
      let isAnyDrawn = false;
      const level = Math.round(this.zoom);
      const [count, side] = [2 ** level, this.scale / 2 ** level];
      const [left, top] = this.onScreen([0, 0]);
      for (let y = Math.max(0, Math.floor(-top / side)); y < count && top + y * side < this.canvas.clientHeight; y++) {
        for (let x = Math.floor(-left / side); left + x * side < this.canvas.clientWidth; x++) {
          const src = this.tileAddress.replace("{z}", `${level}`).replace("{x}", `${((x % count) + count) % count}`).replace("{y}", `${y}`);
          const tile = this.tiles.get(src) ?? Object.assign(new Image(), { src, onload: () => this.redraw() });
          this.tiles.set(src, tile);
          if (tile.naturalWidth > 0) this.pen.drawImage(tile, left + x * side, top + y * side, side + 0.5, side + 0.5);
          isAnyDrawn ||= tile.naturalWidth > 0;
        }
      }
      return isAnyDrawn;
    }

    drawSea() {
      const { pen, canvas } = this;
      const shifts = [-1, 0, 1].filter((shift) => this.onScreen([shift - 0.6, 0])[0] < canvas.clientWidth && this.onScreen([shift + 1.6, 0])[0] > 0);
      this.trace(shifts.flatMap((shift) => this.land.map((ring) => ring.map(([x, y]) => /** @type {Pair} */ ([x + shift, y])))));
      pen.rect(0, 0, canvas.clientWidth, canvas.clientHeight);
      [pen.fillStyle, pen.globalAlpha] = [this.colour("--water"), Math.max(0.4, Math.min(1, 1 - (this.zoom - COASTS) / 5))];
      pen.fill("evenodd");
      pen.globalAlpha = 1;
    }

    drawGround() {
      this.drawSea();
      // Green first, because buildings and ponds lie in parks.
      for (const kind of ["--green", "--water", "--built"]) {
        this.trace(this.places.filter((place) => ground(place.tag ?? "") === kind).flatMap((place) => place.rings ?? []));
        this.pen.fillStyle = this.colour(kind);
        this.pen.fill();
      }
      for (const place of [...this.places, ...this.towns]) this.dot(this.onScreen(place.at), 2.5, "--dot");
    }

    drawScale() {
      const { pen, metresPerPixel: perPixel } = this;
      const power = 10 ** Math.floor(Math.log10(perPixel * 90));
      const metres = power * ([5, 2, 1].find((step) => step * power <= perPixel * 90) ?? 1);
      const [end, y] = [12 + metres / perPixel, this.canvas.clientHeight - 14];
      pen.fillStyle = this.colour("--quiet");
      pen.fillRect(12, y - 1, end - 12, 2);
      this.name(metres < 1000 ? `${metres} m` : `${metres / 1000} km`, [end, y], 6, "11px", "--quiet");
      this.taken.push({ left: 0, top: y - 8, right: end, bottom: y + 14 });
    }

    drawPins() {
      const { pen } = this;
      this.pins = [];
      for (const stop of this.stops) {
        const [x, y] = this.onScreen(stop.at);
        const near = this.pins.find(({ at }) => Math.hypot(at[0] - x, at[1] - y) < 2 * PIN_RADIUS);
        if (near) near.stops.push(stop);
        else this.pins.push({ stops: [stop], at: [x, y] });
      }
      for (const { stops, at } of this.pins) {
        const lit = stops.find((stop) => stop.id === this.lit);
        const [x, y, radius] = [...at, PIN_RADIUS + (lit ? 4 : 0)];
        if (stops.length > 1) this.dot(at, radius + 4, "--halo");
        this.dot(at, radius + 1.5, "--panel");
        this.dot(at, radius, "--accent");
        [pen.font, pen.textAlign, pen.fillStyle] = [`700 11px ${this.style.fontFamily}`, "center", this.colour("--on-accent")];
        pen.fillText(`${this.stops.indexOf(lit ?? stops[0]) + 1}${stops.length > 1 && !lit ? "+" : ""}`, x, y + 0.5);
        this.taken.push({ left: x - radius, top: y - radius, right: x + radius, bottom: y + radius });
      }
    }

    namePins() {
      for (const { stops, at } of this.pins) {
        const stop = stops.find(({ id }) => id === this.lit) ?? (stops.length === 1 ? stops[0] : null);
        if (stop) this.name(stop.name, at, PIN_RADIUS + 7, "600 12px", "--text");
      }
    }

    /** @param {Pair[][]} lines */
    trace(lines) {
      this.pen.beginPath();
      for (const line of lines) line.forEach((point, index) => this.pen[index ? "lineTo" : "moveTo"](...this.onScreen(point)));
    }

    /** @param {Pair} at @param {number} radius @param {string} colour */
    dot([x, y], radius, colour) {
      this.pen.beginPath();
      this.pen.arc(x, y, radius, 0, 2 * Math.PI);
      this.pen.fillStyle = this.colour(colour);
      this.pen.fill();
    }

    /**
     * Writes a name to the right of a point or else to its left, and tells whether there was room.
     * @param {string | null} name @param {Pair} at @param {number} gap @param {string} font @param {string} colour
     */
    name(name, [x, y], gap, font, colour) {
      const { pen, canvas } = this;
      if (!name || y < 8 || y > canvas.clientHeight - 8 || x < 0 || x > canvas.clientWidth) return false;
      const text = name.length > 32 ? `${name.slice(0, 30)}…` : name;
      [pen.font, pen.textAlign] = [`${font} ${this.style.fontFamily}`, "left"];
      const { width } = pen.measureText(text);
      const boxes = [x + gap, x - gap - width].map((left) => ({ left, top: y - 11, right: left + width, bottom: y + 11 }));
      /** @param {Box} box */
      const isFree = (box) =>
        box.left > 0 && box.right < canvas.clientWidth &&
        this.taken.every((other) => other.right < box.left || box.right < other.left || other.bottom < box.top || box.bottom < other.top);
      const box = boxes.find(isFree);
      if (!box) return false;
      this.taken.push({ left: box.left - ELBOW, top: box.top - ELBOW / 2, right: box.right + ELBOW, bottom: box.bottom + ELBOW / 2 });
      [pen.strokeStyle, pen.lineWidth, pen.fillStyle] = [this.colour("--land"), 3, this.colour(colour)];
      pen.strokeText(text, box.left, y);
      pen.fillText(text, box.left, y);
      return true;
    }
  }

  /**
   * Lists the stops that share a pin, and moves closer if that parts them.
   * @param {RouteMap} map @param {Stop[]} stops @param {HTMLElement} list
   */
  const listVisits = (map, stops, list) => {
    const item = (/** @type {Stop} */ stop) => {
      const entry = document.createElement("li");
      entry.append(Object.assign(document.createElement("a"), { href: `#e${stop.id}`, textContent: `${map.stops.indexOf(stop) + 1}. ${stop.name}` }));
      return entry;
    };
    list.replaceChildren(...stops.map(item));
    list.hidden = false;
    if (map.zoom < ONE_STOP) map.fit(stops.map((stop) => stop.at));
  };

  /** Dragging, pinching, the wheel and the keys. @param {RouteMap} map */
  const steer = (map) => {
    const { canvas } = map;
    /** @param {MouseEvent} event @returns {Pair} */
    const fromMiddle = (event) => [event.offsetX - canvas.clientWidth / 2, event.offsetY - canvas.clientHeight / 2];
    const visits = /** @type {HTMLElement} */ (canvas.parentElement?.querySelector(".visits"));
    /** @type {Map<number, Pair>} Where each finger, or the mouse, is held down. */
    const held = new Map();
    let dragged = 0;
    canvas.addEventListener("pointerdown", (event) => {
      [dragged, visits.hidden] = [0, true];
      held.set(event.pointerId, fromMiddle(event));
      canvas.setPointerCapture(event.pointerId);
    });
    canvas.addEventListener("lostpointercapture", (event) => held.delete(event.pointerId));
    canvas.addEventListener("pointermove", (event) => {
      const [from, to] = [held.get(event.pointerId), fromMiddle(event)];
      if (!from) return;
      const other = [...held].find(([id]) => id !== event.pointerId)?.[1];
      /** @param {Pair} a @param {Pair} b */
      const distance = (a, b) => Math.max(1, Math.hypot(a[0] - b[0], a[1] - b[1]));
      held.set(event.pointerId, to);
      dragged += distance(from, to);
      if (other) map.magnify(Math.log2(distance(to, other) / distance(from, other)), ...other);
      else map.pan(from[0] - to[0], from[1] - to[1]);
    });
    canvas.addEventListener("click", (event) => {
      const pin = map.pins.find(({ at }) => dragged < 5 && Math.hypot(at[0] - event.offsetX, at[1] - event.offsetY) < PIN_RADIUS + 4);
      if (pin?.stops.length === 1) document.getElementById(`e${pin.stops[0].id}`)?.scrollIntoView({ behavior: "smooth" });
      else if (pin) listVisits(map, pin.stops, visits);
    });
    canvas.addEventListener("dblclick", (event) => map.magnify(1, ...fromMiddle(event)));
    canvas.addEventListener("wheel", (event) => {
      // Until it is clicked, the map lets the page scroll past.
      if (document.activeElement !== canvas && !event.ctrlKey) return;
      event.preventDefault();
      map.magnify(Math.max(-0.5, Math.min(0.5, -event.deltaY / 100)), ...fromMiddle(event));
    });
    canvas.addEventListener("keydown", (event) => {
      /** @type {Record<string, [number, number, number]>} */
      const moves = { ArrowLeft: [-60, 0, 0], ArrowRight: [60, 0, 0], ArrowUp: [0, -60, 0], ArrowDown: [0, 60, 0], "+": [0, 0, 1], "-": [0, 0, -1] };
      if (!(event.key in moves) || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      const [x, y, steps] = moves[event.key];
      map.pan(x, y);
      map.magnify(steps);
    });
  };

  /** Numbers the timeline's pins, and ties each to its stop. @param {RouteMap} map */
  const link = (map) => {
    map.stops.forEach((stop, index) => {
      const pin = document.querySelector(`[data-stop="${stop.id}"]`);
      if (!(pin instanceof HTMLButtonElement)) return;
      [pin.textContent, pin.disabled] = [`${index + 1}`, false];
      pin.addEventListener("click", () => {
        map.fit([stop.at]);
        map.canvas.scrollIntoView({ behavior: "smooth", block: "nearest" });
      });
      for (const [type, lit] of [["pointerenter", stop.id], ["pointerleave", ""]]) {
        pin.closest("section")?.addEventListener(type, () => {
          map.lit = lit;
          map.redraw();
        });
      }
    });
  };

  /** @param {HTMLElement} figure */
  const start = async (figure) => {
    const { source, map: embedded = "", tiles = "" } = figure.dataset;
    /** @type {Data} */
    const data = source ? await (await fetch(source)).json() : JSON.parse(embedded);
    const map = new RouteMap(/** @type {HTMLCanvasElement} */ (figure.querySelector("canvas")), data, tiles);
    map.fit(bulk(map.points));
    steer(map);
    link(map);
    for (const button of figure.querySelectorAll("button")) {
      const steps = Number(button.dataset.zoom);
      button.addEventListener("click", () => (steps === 0 ? map.fit() : map.magnify(steps)));
    }
    new ResizeObserver(() => map.redraw()).observe(figure);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => map.redraw());
  };

  const figure = document.querySelector(".map");
  if (figure instanceof HTMLElement) start(figure);
}
