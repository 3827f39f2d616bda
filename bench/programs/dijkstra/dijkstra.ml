type edge = No_edge | Edge of int * int * edge
type queue = { mutable size : int; keys : int array; nodes : int array }

let next seed = ((seed * 1021) + 12345) mod 1048573

let rec connect edges count seed =
  if count = 0 then edges
  else
    let from = count mod Array.length edges and a = next seed in
    let b = next a in
    edges.(from) <- Edge (a mod Array.length edges, 1 + (b mod 100), edges.(from));
    connect edges (count - 1) b

let rec sift_up (keys : int array) (nodes : int array) i key node =
  let parent = (i - 1) / 2 in
  if i > 0 && keys.(parent) > key then (
    keys.(i) <- keys.(parent);
    nodes.(i) <- nodes.(parent);
    sift_up keys nodes parent key node)
  else (keys.(i) <- key; nodes.(i) <- node)

let rec sift_down (keys : int array) (nodes : int array) size i key node =
  let left = (2 * i) + 1 in
  let child = if left + 1 < size && keys.(left + 1) < keys.(left) then left + 1 else left in
  if child < size && keys.(child) < key then (
    keys.(i) <- keys.(child);
    nodes.(i) <- nodes.(child);
    sift_down keys nodes size child key node)
  else (keys.(i) <- key; nodes.(i) <- node)

let push queue key node =
  sift_up queue.keys queue.nodes queue.size key node;
  queue.size <- queue.size + 1

let drop_least queue =
  let size = queue.size - 1 in
  queue.size <- size;
  sift_down queue.keys queue.nodes size 0 queue.keys.(size) queue.nodes.(size)

let rec relax queue distances base = function
  | No_edge -> ()
  | Edge (target, weight, rest) ->
      let distance = base + weight in
      if distance < distances.(target) then (
        distances.(target) <- distance;
        push queue distance target);
      relax queue distances base rest

let rec settle queue edges distances sum =
  if queue.size = 0 then sum
  else
    let key = queue.keys.(0) and node = queue.nodes.(0) in
    drop_least queue;
    if key > distances.(node) then settle queue edges distances sum
    else (
      relax queue distances key edges.(node);
      settle queue edges distances ((sum + key) mod 1000003))

let rec run edges queue source hash =
  if source = 0 then hash
  else
    let distances = Array.make (Array.length edges) 1000000000 in
    distances.(source) <- 0;
    push queue 0 source;
    run edges queue (source - 1) (((hash * 31) + settle queue edges distances 0) mod 1000003)

let () =
  let n = int_of_string Sys.argv.(1) and sources = int_of_string Sys.argv.(2) in
  let queue = { size = 0; keys = Array.make (8 * n) 0; nodes = Array.make (8 * n) 0 } in
  Printf.printf "%d\n" (run (connect (Array.make n No_edge) (8 * n) 1) queue sources 0)
