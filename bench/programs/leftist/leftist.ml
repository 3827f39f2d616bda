type heap = Empty | Node of int * int * heap * heap

let rank = function Empty -> 0 | Node (rank, _, _, _) -> rank

let node key a b = if rank a >= rank b then Node (rank b + 1, key, a, b) else Node (rank a + 1, key, b, a)

let rec merge a b =
  match (a, b) with
  | Empty, heap | heap, Empty -> heap
  | Node (_, x, left, right), Node (_, y, other_left, other_right) ->
      if x <= y then node x left (merge right b) else node y other_left (merge a other_right)

let rec build keys seed heap =
  if keys = 0 then heap
  else build (keys - 1) ((seed * 1021 + 12345) mod 1048573) (merge (Node (1, seed, Empty, Empty)) heap)

let rec drain heap hash =
  match heap with
  | Empty -> hash
  | Node (_, key, left, right) -> drain (merge left right) ((hash * 31 + key) mod 1000003)

let rec run keys rounds hash =
  if rounds = 0 then hash else run keys (rounds - 1) (drain (build keys rounds Empty) hash)

let input position = int_of_string Sys.argv.(position + 1)
let () = Printf.printf "%d\n" (run (input 0) (input 1) 0)
