let matrix side seed = Array.init side (fun i -> Array.init side (fun j -> (seed + i * 13 + j * 7) mod 100))

let rec dot row b j k side sum = if k = side then sum else dot row b j (k + 1) side (sum + row.(k) * b.(k).(j))

let product c a b side =
  for i = 0 to side - 1 do
    for j = 0 to side - 1 do
      c.(i).(j) <- dot a.(i) b j 0 side 0 mod 100
    done
  done;
  c

let rec run a b side rounds =
  if rounds = 0 then a.(1).(2) else run (product (matrix side 0) a b side) b side (rounds - 1)

let input position = int_of_string Sys.argv.(position + 1)
let () = Printf.printf "%d\n" (run (matrix (input 0) 1) (matrix (input 0) 2) (input 0) (input 1))
