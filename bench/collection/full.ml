(* Prints how many seconds [Gc.compact] takes on the data of full.fox. *)
type tree = Leaf | Node of tree * tree

let rec tree depth = if depth = 0 then Leaf else Node (tree (depth - 1), tree (depth - 1))
let rec list count rest = if count = 0 then rest else list (count - 1) (count :: rest)

let compact_with data =
  let started = Sys.time () in
  Gc.compact ();
  Printf.printf "%f\n" (Sys.time () -. started);
  ignore (Sys.opaque_identity data)

let () =
  let count = int_of_string Sys.argv.(2) in
  if bool_of_string Sys.argv.(1) then compact_with (List.init count (fun _ -> tree 20))
  else compact_with (list (count * 1048576) [])
