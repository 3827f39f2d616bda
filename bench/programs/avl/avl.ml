type tree =
  | Leaf
  | Node of { mutable left : tree; mutable key : int; mutable right : tree; mutable height : int }

let height = function Leaf -> 0 | Node n -> n.height

let measured t =
  (match t with
  | Node n ->
      let l = height n.left and r = height n.right in
      n.height <- 1 + if l > r then l else r
  | Leaf -> ());
  t

let rotate_right = function
  | Node ({ left = Node l as top; _ } as n) as t ->
      n.left <- l.right;
      l.right <- measured t;
      measured top
  | t -> t

let rotate_left = function
  | Node ({ right = Node r as top; _ } as n) as t ->
      n.right <- r.left;
      r.left <- measured t;
      measured top
  | t -> t

let lean = function Leaf -> 0 | Node n -> height n.left - height n.right

let balanced t =
  match (t, lean t) with
  | Node n, by when by > 1 ->
      if lean n.left < 0 then n.left <- rotate_left n.left;
      rotate_right t
  | Node n, by when by < -1 ->
      if lean n.right > 0 then n.right <- rotate_right n.right;
      rotate_left t
  | _ -> measured t

let rec least_key = function
  | Node { left = Leaf; key; _ } -> key
  | Node n -> least_key n.left
  | Leaf -> failwith "empty tree"

let rec toggle t key =
  match t with
  | Leaf -> Node { left = Leaf; key; right = Leaf; height = 1 }
  | Node n when key < n.key -> n.left <- toggle n.left key; balanced t
  | Node n when key > n.key -> n.right <- toggle n.right key; balanced t
  | Node { right = Leaf; left; _ } -> left
  | Node n ->
      n.key <- least_key n.right;
      n.right <- toggle n.right n.key;
      balanced t

let rec digest t hash =
  match t with
  | Leaf -> hash
  | Node n -> digest n.right (((digest n.left hash * 31) + n.key + n.height) mod 1000003)

let rec run t keys steps seed =
  if steps = 0 then digest t 0
  else run (toggle t ((seed + steps) mod keys)) keys (steps - 1) (((seed * 1021) + 12345) mod 1048573)

let () = Printf.printf "%d\n" (run Leaf (int_of_string Sys.argv.(1)) (int_of_string Sys.argv.(2)) 1)
