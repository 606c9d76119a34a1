// The floor from above. Everything is drawn in world metres: x to the right, z downwards.
"use strict";

const VIEW_METRES = 1.4;

class FloorMap {
  static count = 0;

  constructor(root, replay, files) {
    Object.assign(this, { root, replay, files, id: `indoors-${FloorMap.count++}` });
    [this.under, this.over] = [svg("g"), svg("g")];
  }

  /** What stays the same from step to step on one storey. What lies on another is faint. */
  showFloor(floor) {
    const { replay, files, id } = this;
    const box = floor?.box ?? FloorMap.boxRound(replay.steps.map((step) => step.at));
    [this.floor, this.unit] = [floor, Math.max(box[2], box[3]) / 100];
    const evidence = replay.evidence.map(([[x, y, height], [right, bottom]]) => {
      // A thing may hang anywhere between its floor and the ceiling.
      const place = replay.goal ?? [x, y, height - replay.storey + 0.3];
      return svg("rect", { class: this.named("evidence", place), x, y, width: right - x, height: bottom - y });
    });
    fill(this.root, { viewBox: box.join(" ") }, [
      floor && this.picture("floor", files + floor.src, box),
      floor && svg("mask", { id }, this.picture(null, files + floor.src, box)),
      fill(this.under, { mask: floor && `url(#${id})` }, []),
      this.lines("ahead", replay.steps.flatMap((step) => step.route)),
      this.lines("shortest", replay.shortestPath),
      evidence,
      replay.goal && this.viewer(this.named("goal", replay.goal), replay.goal),
      this.over,
    ]);
  }

  isElsewhere([, , height]) {
    return Boolean(this.floor) && Math.abs(height - this.floor.height) > this.replay.storey;
  }

  named(name, ...points) {
    return points.every((point) => this.isElsewhere(point)) ? `${name} elsewhere` : name;
  }

  static boxRound(points) {
    const [xs, zs] = [0, 1].map((axis) => points.map((point) => point[axis]));
    const [x, z] = [Math.min(...xs) - 3, Math.min(...zs) - 3];
    return [x, z, Math.max(...xs) + 3 - x, Math.max(...zs) + 3 - z];
  }

  /** Returns the map layers that it drew. */
  show(index, switches) {
    const { steps, floors, start } = this.replay;
    const step = steps[index];
    const floor = floors[step.floor] ?? null;
    if (floor !== this.floor) this.showFloor(floor);
    const earlier = steps.slice(0, index);
    const walked = earlier.flatMap((each) => each.route);
    const { maps, frontiers } = steps[step.mapped] ?? step;
    const layers = (maps?.layers ?? []).filter(({ name }) => switches[name]);
    fill(this.under, {}, layers.map(({ name, src }) => this.picture(name.startsWith("own-") ? "own" : name, src, maps.box)));
    fill(this.over, {}, [
      switches.frontiers && (step.frontiers.length ? step.frontiers : frontiers).map((point) => this.dot("frontier", point, 0.75)),
      this.lines("halo", walked),
      this.lines("route", walked),
      earlier.map((each) => this.dot(this.named("stop", each.at), each.at, 0.6)),
      step.target && this.line(step.refusal ? "refused" : "next", step.refusal ? [step.at, step.target] : step.route),
      this.dot(this.named("start", start), start, 1.2),
      switches.markers && step.markers.map((marker) => lettered(marker.label, marker.at, 1.8 * this.unit)),
      this.viewer("agent", step.at),
    ]);
    return layers;
  }

  picture(name, href, [x, y, width, height]) {
    return svg("image", { class: name, href, x, y, width, height, preserveAspectRatio: "none" });
  }

  line(name, points) {
    return svg("polyline", { class: name, points: points.map(([x, z]) => `${x},${z}`).join(" ") });
  }

  /** A path in stretches, each on this storey or off it. */
  lines(name, points) {
    const stretches = [{ name, points: points.slice(0, 1) }];
    points.slice(1).forEach((point, before) => {
      const named = this.named(name, points[before], point);
      if (named !== stretches.at(-1).name) stretches.push({ name: named, points: [points[before]] });
      stretches.at(-1).points.push(point);
    });
    return stretches.map((each) => this.line(each.name, each.points));
  }

  dot(name, [cx, cy], size) {
    return svg("circle", { class: name, cx, cy, r: size * this.unit });
  }

  viewer(name, [x, z, , yaw]) {
    const half = (this.replay.camera.hfov * Math.PI) / 360;
    const [side, ahead] = [VIEW_METRES * Math.sin(half), -VIEW_METRES * Math.cos(half)];
    const cone = svg("path", { d: `M0 0L${-side} ${ahead}A${VIEW_METRES} ${VIEW_METRES} 0 0 1 ${side} ${ahead}Z` });
    const transform = `translate(${x} ${z}) rotate(${-yaw})`;
    return svg("g", { class: name, transform }, cone, this.dot(null, [0, 0], 1.3));
  }
}

function lettered(label, [x, y], radius) {
  const transform = `translate(${x} ${y}) scale(${radius / 10})`;
  return svg("g", { class: "marker", transform }, svg("circle", { r: 10 }), svg("text", {}, label));
}
